//! An agent's request for permission, as a question and its answer.

use agent_client_protocol::v1::Responder;
use agent_client_protocol::v1::schema::{
    PermissionOptionKind as Kind, RequestPermissionOutcome, RequestPermissionRequest, RequestPermissionResponse,
    SelectedPermissionOutcome,
};
use studio_domain::run::{CallRef, Question, Scope, Verdict};

use super::report::Call;
use crate::{folder, masks};

const ONLY_FOR_GOOD: &str = "(This agent takes an approval only for good, and Studio cannot revoke it.)";

/// One that is dropped unanswered is cancelled.
pub(super) struct Permission {
    pub request: RequestPermissionRequest,
    /// Tells it from the others of its turn.
    pub mark: String,
    responder: Option<Responder<RequestPermissionResponse>>,
}

impl Permission {
    pub fn new(request: RequestPermissionRequest, responder: Responder<RequestPermissionResponse>) -> Self {
        Self { request, mark: String::new(), responder: Some(responder) }
    }

    pub fn question(&self, is_hermes: bool, call: &Call, waiting: Option<CallRef>, shell: Option<&str>) -> Question {
        let (mut action, mut reason) = call.in_words();
        let may_be_masked = is_hermes && call.name() == "terminal";
        if may_be_masked {
            action = masks::to_show(action, call.typed.as_deref());
        }
        let has = |kind| self.request.options.iter().any(|option| option.kind == kind);
        if has(Kind::AllowAlways) && !has(Kind::AllowOnce) {
            reason = format!("{reason} {ONLY_FOR_GOOD}").trim_start().to_owned();
        }
        // Only Hermes names the kind of danger.
        let danger = call.input["description"].as_str().filter(|_| is_hermes);
        // Hermes does not say here which folder a call names, so only a command that enters one itself has one.
        let shell = shell.filter(|_| !may_be_masked);
        let is_exact = !may_be_masked || call.typed.as_ref() == Some(&action);
        let folder = folder::of(shell, &action, call.workdir()).filter(|_| is_exact && !call.has_unknown_options());
        let may_last = has(Kind::AllowAlways) && folder.is_some();
        Question {
            call: waiting,
            mark: Some(self.mark.clone()),
            tool: Some(call.name()),
            action,
            reason,
            patterns: vec![danger.map_or_else(|| call.name(), str::to_owned)],
            folder,
            scopes: if may_last { vec![Scope::Once, Scope::Session, Scope::Always] } else { vec![Scope::Once] },
            screened: false,
        }
    }

    /// Grants are Studio's own, so the agent is told "once". Gives what it was told, if it had such an option.
    pub fn answer(mut self, verdict: Verdict) -> Option<Verdict> {
        let kinds = match verdict {
            Verdict::Approve => &[Kind::AllowOnce, Kind::AllowAlways][..],
            Verdict::Deny => &[Kind::RejectOnce],
        };
        let Some(option) =
            kinds.iter().find_map(|kind| self.request.options.iter().find(|option| option.kind == *kind))
        else {
            return (verdict == Verdict::Deny).then_some(verdict);
        };
        let chosen = RequestPermissionOutcome::Selected(SelectedPermissionOutcome::new(option.option_id.clone()));
        self.responder.take()?.respond(RequestPermissionResponse::new(chosen)).ok().map(|()| verdict)
    }
}

impl Drop for Permission {
    fn drop(&mut self) {
        if let Some(responder) = self.responder.take() {
            // It fails only if the agent is gone.
            responder.respond(RequestPermissionResponse::new(RequestPermissionOutcome::Cancelled)).ok();
        }
    }
}
