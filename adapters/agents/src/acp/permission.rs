//! An agent's request for permission, as a question and its answer.

use agent_client_protocol::v1::Responder;
use agent_client_protocol::v1::schema::{
    PermissionOptionKind as Kind, RequestPermissionOutcome, RequestPermissionRequest, RequestPermissionResponse,
    SelectedPermissionOutcome,
};
use studio_domain::approvals::approval::{ApprovalPrompt, ApprovalScope, CallRef, Verdict};

use super::updates::Call;
use crate::{folder, masks};

const PERMANENT_ONLY_NOTE: &str = "(This agent takes an approval only for good, and Studio cannot revoke it.)";

/// A request for permission. Dropping it unanswered cancels it.
pub(super) struct Permission {
    pub request: RequestPermissionRequest,
    /// Distinguishes this request from the others in its turn.
    pub mark: String,
    responder: Option<Responder<RequestPermissionResponse>>,
}

impl Permission {
    pub fn new(request: RequestPermissionRequest, responder: Responder<RequestPermissionResponse>) -> Self {
        Self { request, mark: String::new(), responder: Some(responder) }
    }

    /// The request as it is shown to the user. `call` describes the action, and `waiting` is the recorded call that
    /// waits for the answer.
    pub fn question(
        &self,
        is_hermes: bool,
        call: &Call,
        waiting: Option<CallRef>,
        shell_folder: Option<&str>,
    ) -> ApprovalPrompt {
        let (mut action, mut reason) = call.action_and_reason();
        let may_be_masked = is_hermes && call.name() == "terminal";
        if may_be_masked {
            action = masks::command_to_show(action, call.shown_command.as_deref());
        }
        let has = |kind| self.request.options.iter().any(|option| option.kind == kind);
        if has(Kind::AllowAlways) && !has(Kind::AllowOnce) {
            reason = format!("{reason} {PERMANENT_ONLY_NOTE}").trim_start().to_owned();
        }
        // Only Hermes names the kind of danger.
        let danger = call.input["description"].as_str().filter(|_| is_hermes);
        // Hermes's request does not name the call's folder, so the folder is known only if the command itself changes
        // to one.
        let shell_folder = shell_folder.filter(|_| !may_be_masked);
        let is_exact = !may_be_masked || call.shown_command.as_ref() == Some(&action);
        let folder = folder::for_command(shell_folder, &action, call.workdir())
            .filter(|_| is_exact && !call.has_unknown_options());
        let can_be_granted = has(Kind::AllowAlways) && folder.is_some();
        ApprovalPrompt {
            call: waiting,
            request_id: Some(self.mark.clone()),
            tool: Some(call.name()),
            action,
            reason,
            patterns: vec![danger.map_or_else(|| call.name(), str::to_owned)],
            folder,
            scopes: if can_be_granted {
                vec![ApprovalScope::Once, ApprovalScope::Session, ApprovalScope::Always]
            } else {
                vec![ApprovalScope::Once]
            },
            from_plugin: false,
            gate: None,
            approver: Default::default(),
        }
    }

    /// Answers the request, and returns the verdict that the agent received, if it offered a matching option. Studio
    /// keeps grants itself, so it prefers the option "once".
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
