//! The approvals and questions that a turn waits on. They are asked at the terminal one at a time, and can be answered
//! anywhere else too.

use std::collections::HashSet;

use anyhow::Result;
use serde_json::{Value, json};

use super::SentTurn;
use super::keyboard::Keyboard;
use crate::cli::connect::approvals;
use crate::cli::connect::fields::{items, text};
use crate::cli::print;
use crate::cli::remote::segment;

/// Each scope of an approval, with its key and its words.
const SCOPES: [(&str, &str, &str); 3] =
    [("once", "y", "yes"), ("session", "c", "in this chat"), ("always", "a", "always")];
const NOBODY_THERE: &str = "Nobody is there to answer. Do what you can without it.";

#[derive(Clone)]
enum Request {
    Approval(Value),
    Question(Value),
}

impl Request {
    fn id(&self) -> String {
        let (Self::Approval(fields) | Self::Question(fields)) = self;
        text(&fields["id"])
    }

    fn in_words(&self) -> String {
        match self {
            Self::Approval(approval) => approvals::in_words(approval),
            Self::Question(question) => {
                let choices = (1..).zip(items(&question["choices"]));
                let choices: String = choices.map(|(number, choice)| format!("\n{number}. {}", text(choice))).collect();
                format!("The turn has a question:\n{}", print::quoted(&(text(&question["question"]) + &choices)))
            }
        }
    }

    fn prompt(&self) -> String {
        let Self::Approval(approval) = self else { return "Your answer: ".into() };
        let offered: String = offered_scopes(approval).map(|(_, key, words)| format!("[{key}] {words}, ")).collect();
        format!("Allow it? {offered}[n] no: ")
    }
}

fn offered_scopes(approval: &Value) -> impl Iterator<Item = (&'static str, &'static str, &'static str)> {
    SCOPES.into_iter().filter(|(scope, ..)| items(&approval["scopes"]).contains(&json!(scope)))
}

pub struct Requests {
    turn: SentTurn,
    is_unattended: bool,
    /// The request that is on the screen, with the terminal that its answer is read from.
    asking: Option<(Request, Keyboard)>,
    /// The ids of those that have been shown.
    shown: HashSet<String>,
}

impl Requests {
    pub fn new(turn: &SentTurn, is_unattended: bool) -> Self {
        Self { turn: turn.clone(), is_unattended, asking: None, shown: HashSet::new() }
    }

    async fn pending(&self) -> Result<Vec<Request>> {
        let SentTurn { remote, session, run, .. } = &self.turn;
        let filter = format!("status=pending&sessionKey={}", segment(session));
        let is_ours = |request: &Value| request["runId"] == **run;
        let approvals = remote.list(&format!("approvals?{filter}"), "approvals").await?.into_iter().filter(is_ours);
        let questions = remote.list(&format!("questions?{filter}"), "questions").await?.into_iter().filter(is_ours);
        // One with a verdict has been decided, and is on its way to the agent.
        let undecided = approvals.filter(|it| it["verdict"].is_null() || !it["deliveryError"].is_null());
        Ok(undecided.map(Request::Approval).chain(questions.map(Request::Question)).collect())
    }

    /// Takes up what waits now. Gives a reason if the turn is to be stopped.
    pub async fn refresh(&mut self) -> Result<Option<String>> {
        let pending = self.pending().await?;
        if self.asking.take_if(|(asked, _)| pending.iter().all(|request| request.id() != asked.id())).is_some() {
            print::note("\nIt no longer waits for an answer here.");
        }
        for request in pending {
            if self.asking.is_some() || !self.shown.insert(request.id()) {
                continue;
            }
            print::note(&request.in_words());
            if self.is_unattended {
                if let Err(error) = self.turn_down(&request).await {
                    return Ok(Some(format!("it would wait for a person: {error}")));
                }
            } else if let Some(mut keyboard) = Keyboard::open() {
                keyboard.prompt(&request.prompt())?;
                self.asking = Some((request, keyboard));
            } else {
                self.say_where_to_answer(&request);
            }
        }
        Ok(None)
    }

    fn say_where_to_answer(&self, request: &Request) {
        let command = match request {
            Request::Approval(_) => format!(", or with: hermes-studio approvals approve {}", request.id()),
            Request::Question(_) => String::new(),
        };
        print::note(&format!("Waiting for an answer at {}/inbox{command}", self.turn.remote.url));
    }

    async fn turn_down(&self, request: &Request) -> Result<()> {
        match request {
            Request::Approval(approval) => {
                let reason = (approval["takesReason"] == true).then_some(NOBODY_THERE);
                approvals::deny(&self.turn.remote, &request.id(), reason).await?;
                print::note("Denied, because of --unattended.");
                Ok(())
            }
            Request::Question(question) if question["cause"] == "agent" => {
                self.send_answer(request, NOBODY_THERE).await
            }
            // Studio asks whether a turn that keeps failing should go on.
            Request::Question(_) => anyhow::bail!("Studio asks whether it should go on"),
        }
    }

    async fn send_answer(&self, question: &Request, answer: &str) -> Result<()> {
        let path = format!("questions/{}/answer", segment(&question.id()));
        self.turn.remote.post(&path, &json!({ "answer": answer })).await.map(drop)
    }

    /// The next line that is typed in answer. It never comes while nothing is asked.
    pub async fn typed(&mut self) -> Result<String> {
        match &mut self.asking {
            Some((_, keyboard)) => keyboard.line().await,
            None => std::future::pending().await,
        }
    }

    /// The event that the answer causes brings up the next request.
    pub async fn answer(&mut self, typed: &str) -> Result<()> {
        let Some((request, mut keyboard)) = self.asking.take() else { return Ok(()) };
        let (remote, id, word) = (&self.turn.remote, request.id(), typed.to_lowercase());
        let sent = match &request {
            Request::Approval(_) if matches!(word.as_str(), "n" | "no") => {
                approvals::deny(remote, &id, None).await.map(drop)
            }
            Request::Approval(approval)
                if let Some((scope, ..)) =
                    offered_scopes(approval).find(|(_, key, words)| word == *key || word == *words) =>
            {
                approvals::approve(remote, &id, scope).await.map(drop)
            }
            Request::Question(question) if !typed.is_empty() => {
                let choice =
                    typed.parse::<usize>().ok().and_then(|number| question["choices"][number.checked_sub(1)?].as_str());
                self.send_answer(&request, choice.unwrap_or(typed)).await
            }
            _ => {
                keyboard.prompt(&request.prompt())?;
                self.asking = Some((request.clone(), keyboard));
                return Ok(());
            }
        };
        if let Err(error) = sent {
            print::note(&format!("The answer was not taken: {error}"));
            self.say_where_to_answer(&request);
        }
        Ok(())
    }
}
