//! What a past turn's own tool calls gave, and which files each of them changed.

use serde_json::Value;
use studio_domain::approvals::approval::CallRef;
use studio_domain::chat::output::{OutputEvent, OutputEventType};
use studio_domain::chat::run::Run;
use studio_domain::gate::record::{RecordEvent, RecordEventType};
use studio_domain::replay::matching::CallSignature;
use studio_domain::{Event, Position, RunId};
use studio_projections::chat::runs::RunRow;
use studio_store::Filter;

use crate::projects::checkpoints::reading::{self, Checkpoint};
use crate::{Context, Result};

pub(crate) struct RecordedTurn {
    pub run: RunRow,
    /// In the order in which they began.
    pub calls: Vec<RecordedCall>,
    /// The position at which its folder was as the turn found it.
    pub folder_as_found: Position,
}

pub(crate) struct RecordedCall {
    place: CallRef,
    signature: CallSignature,
    /// `None` if it never finished.
    pub result: Option<Value>,
    /// Where it left the shell.
    pub shell_folder: Option<String>,
    pub checkpoints: Vec<Checkpoint>,
}

impl RecordedTurn {
    pub async fn load(ctx: &Context, id: &RunId) -> Result<Self> {
        let run = ctx.read().await?.without_timeout().get::<RunRow>(id.as_str()).await?.ok_or_else(Run::not_found)?;
        let mut checkpoints = reading::of_run(ctx, &run, None).await?.into_iter().peekable();
        let folder_as_found = checkpoints.peek().map_or(run.latest, |first| first.position.previous());
        let mut pages = ctx.store().pages(Filter {
            after: run.position,
            until: Some(run.latest),
            subject: Some(run.session_key.clone()),
            stream_id: Some(run.id.to_string()),
            event_types: [OutputEventType::ToolStarted, OutputEventType::ToolFinished, RecordEventType::CallFinished]
                .map(String::from)
                .into(),
            ..Filter::default()
        });
        let mut calls = Vec::<RecordedCall>::new();
        let mut just_finished = None;
        while let Some(entries) = pages.next().await? {
            for entry in entries {
                match (entry.event()?, just_finished.take()) {
                    (Event::Output(OutputEvent::ToolStarted { message, call_id, name, arguments }), _) => {
                        calls.push(RecordedCall {
                            place: CallRef { message, id: call_id },
                            signature: CallSignature::of(&name, &arguments),
                            result: None,
                            shell_folder: None,
                            checkpoints: Vec::new(),
                        })
                    }
                    (Event::Output(OutputEvent::ToolFinished { message, call_id, result, .. }), _) => {
                        let place = CallRef { message, id: call_id };
                        let Some(index) = calls.iter().rposition(|call| call.place == place) else { continue };
                        calls[index].result = Some(result.into());
                        // A call's checkpoint is taken just before its result is stored.
                        calls[index].checkpoints =
                            std::iter::from_fn(|| checkpoints.next_if(|it| it.position < entry.position)).collect();
                        just_finished = Some((index, entry.position));
                    }
                    // It follows at once, and has the whole of a result with an image.
                    (Event::Record(RecordEvent::CallFinished { result, folder, .. }), Some((index, at)))
                        if entry.position.previous() == at =>
                    {
                        let call = &mut calls[index];
                        (call.result, call.shell_folder) = (result.or(call.result.take()), folder);
                    }
                    _ => {}
                }
            }
        }
        // A background process or an agent without the gate can have changed more after the last result.
        if let Some(last) = calls.last_mut() {
            last.checkpoints.extend(checkpoints);
        }
        Ok(Self { run, calls, folder_as_found })
    }

    /// `None` stands for a call that has no result to give.
    pub fn signatures(&self) -> Vec<Option<CallSignature>> {
        self.calls.iter().map(|call| call.result.as_ref().map(|_| call.signature.clone())).collect()
    }
}
