//! A turn's question in a chat: how it is shown, and how it is answered.

use studio_domain::gate::question::{Question, QuestionCause};
use studio_domain::problem::translate;
use studio_domain::{Language, localized};
use studio_messaging::Button;
use studio_projections::Page;
use studio_projections::gate::questions::{QuestionRow, QuestionStatus};

use super::commands::BotRequest;
use super::outbound::Notice;
use super::render::OutgoingMessage;
use crate::Result;
use crate::gate::questions;

/// The command that a choice's button sends, followed by the question's id and the choice's number.
pub(super) const CHOICE_COMMAND: &str = "choice";

pub(super) fn render(row: &QuestionRow, language: Language) -> OutgoingMessage {
    let is_open = row.status == QuestionStatus::Pending;
    let state = match (&row.answer, row.status) {
        (Some(answer), _) => {
            let answer = format!("{answer:.300}");
            localized!(language, "Answered: {answer}", answer)
        }
        (_, QuestionStatus::Pending) => {
            localized!(language, "Your next message is the answer.")
        }
        (_, QuestionStatus::Expired) => localized!(language, "It has lapsed without an answer."),
        _ => localized!(language, "It was cancelled with its turn."),
    };
    let question = match row.prompt.cause {
        QuestionCause::Agent => row.prompt.text.clone(),
        _ => translate(&row.prompt.text, language),
    };
    let button = |(number, choice): (usize, &String)| Button {
        label: choice.clone(),
        command: format!("{CHOICE_COMMAND} {} {number}", row.id),
    };
    let buttons = row.prompt.choices.iter().filter(|_| is_open).enumerate().map(button).collect();
    let text = format!("**{}**\n\n{question}\n\n{state}", localized!(language, "A question for you"));
    OutgoingMessage { name: row.id.to_string(), notice: Notice { text, buttons }, is_stale: !is_open }
}

impl BotRequest<'_> {
    async fn questions(&self) -> Result<Vec<QuestionRow>> {
        let reader = self.ctx.read().await?;
        let mut questions = Vec::new();
        for key in self.row.iter().flat_map(|row| row.sessions()) {
            questions.extend(reader.questions(None, Some(key), Page::last(20)).await?);
        }
        Ok(questions)
    }

    pub(super) async fn answer_with_choice(&self, argument: &str) -> Result<()> {
        let (id, number) = argument.split_once(' ').unwrap_or_default();
        let question =
            self.questions().await?.into_iter().find(|row| row.id.as_str() == id).ok_or_else(Question::not_found)?;
        let choice = number
            .parse()
            .ok()
            .and_then(|number: usize| question.prompt.choices.get(number))
            .ok_or_else(Question::not_found)?;
        questions::answer(self.ctx, &self.origin("send"), &question.id, choice.clone()).await.map(drop)
    }

    /// Returns false if the chat has been shown no question that is still open. The answer shares its idempotency key
    /// with sending, so a message that is delivered again does not become a turn as well.
    pub(super) async fn answer_with_text(&self, text: &str) -> Result<bool> {
        let is_shown = |question: &QuestionRow| {
            self.row.as_ref().is_some_and(|row| row.posted.contains_key(&format!("{}/0", question.id)))
        };
        let open =
            self.questions().await?.into_iter().find(|row| row.status == QuestionStatus::Pending && is_shown(row));
        let Some(question) = open.filter(|_| self.incoming.files.is_empty()) else { return Ok(false) };
        questions::answer(self.ctx, &self.origin("send"), &question.id, text.to_owned()).await.map(|_| true)
    }
}
