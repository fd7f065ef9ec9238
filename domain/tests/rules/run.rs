use proptest::prelude::*;
use studio_domain::approvals::approval::{ApprovalPrompt, ApprovalScope, Decision, Verdict};
use studio_domain::chat::run::{
    Prompt, PromptRecipe, RecoveryPoint, Run, RunCommand as C, RunEvent as E, RunOutcome, RunReport,
};
use studio_domain::{ApprovalId, Millis, NodeId};

use crate::{handle, rules, seeded};

const DEADLINE: Millis = Millis(60_000);

fn requested() -> E {
    E::Requested {
        prompt: Prompt { text: "Tidy up".into(), ..Prompt::default() },
        backend: "gateway".into(),
        model: None,
    }
}

fn running(then: impl IntoIterator<Item = E>) -> Vec<E> {
    [requested(), E::Started { node: NodeId::new("first") }].into_iter().chain(then).collect()
}

fn id(number: u8) -> ApprovalId {
    ApprovalId::new(number.to_string())
}

fn question() -> ApprovalPrompt {
    let action = "rm -rf cache".into();
    let reason = "recursive delete".into();
    ApprovalPrompt {
        folder: Some(".".into()),
        call: None,
        request_id: None,
        tool: None,
        action,
        reason,
        patterns: vec![],
        scopes: vec![ApprovalScope::Once],
        from_plugin: false,
        gate: None,
        approver: Default::default(),
    }
}

fn approval_requested(number: u8) -> E {
    E::ApprovalRequested { approval_id: id(number), question: question(), expires_at: Some(DEADLINE), answered: false }
}

fn once(verdict: Verdict) -> Decision {
    Decision::new(verdict, ApprovalScope::Once)
}

fn decide(number: u8, verdict: Verdict) -> C {
    C::Decide { approval_id: id(number), decision: once(verdict), now: Millis(0) }
}

fn report(report: RunReport) -> C {
    C::Report { claim_number: 1, report }
}

#[test]
fn of_two_nodes_that_claim_a_run_the_second_loses() {
    let claim = C::Claim { node: NodeId::new("second"), after: 0 };
    rules::<Run>().given(running([])).when(claim).then_expect_error_message("this run has another owner");
}

#[test]
fn an_owner_that_was_replaced_can_report_nothing() {
    rules::<Run>()
        .given(running([E::TakenOver { node: NodeId::new("second") }]))
        .when(report(RunReport::Ended { outcome: RunOutcome::Completed, spend: None }))
        .then_expect_error_message("this run has another owner");
}

#[test]
fn a_turn_is_never_prepared_for_sending_twice() {
    let recovery_point = RecoveryPoint::Completions;
    let recipe = PromptRecipe::default();
    rules::<Run>()
        .given(running([E::Prepared { recovery_point: recovery_point.clone(), recipe: recipe.clone() }]))
        .when(report(RunReport::Prepared { recovery_point, recipe }))
        .then_expect_error_message("this run may have been sent already");
}

#[test]
fn stopping_a_queued_run_cancels_it_at_once() {
    rules::<Run>()
        .given(vec![requested()])
        .when(C::Stop)
        .then_expect_events(vec![E::StopRequested {}, E::Cancelled { spend: None }]);
}

#[test]
fn an_answer_at_the_deadline_is_too_late() {
    let late = C::Decide { approval_id: id(1), decision: once(Verdict::Approve), now: DEADLINE };
    rules::<Run>()
        .given(running([approval_requested(1)]))
        .when(late)
        .then_expect_error_message("this request has expired");
}

#[test]
fn after_a_failed_delivery_the_same_answer_is_a_retry_and_another_is_a_new_decision() {
    let decided = |verdict| E::ApprovalDecided { approval_id: id(1), decision: once(verdict) };
    let failed = E::ApprovalDeliveryFailed { approval_id: id(1), error: "unreachable".into() };
    let undelivered =
        || rules::<Run>().given(running([approval_requested(1), decided(Verdict::Approve), failed.clone()]));
    undelivered().when(decide(1, Verdict::Approve)).then_expect_events(vec![E::ApprovalRetried { approval_id: id(1) }]);
    undelivered().when(decide(1, Verdict::Deny)).then_expect_events(vec![decided(Verdict::Deny)]);
}

#[test]
fn a_command_that_was_approved_elsewhere_is_not_recorded_as_expired() {
    rules::<Run>()
        .given(running([approval_requested(1)]))
        .when(report(RunReport::ApprovalClosed { approval_id: id(1), verdict: Some(Verdict::Approve) }))
        .then_expect_events(vec![
            E::ApprovalDecided { approval_id: id(1), decision: once(Verdict::Approve) },
            E::ApprovalDelivered { approval_id: id(1), verdict: Verdict::Approve },
        ]);
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn whatever_happens_each_request_is_settled_once_and_an_answer_touches_only_its_own(
        steps in prop::collection::vec((0..12u8, 0..2u8, any::<bool>()), 0..60),
    ) {
        let mut run = Run::default();
        let mut log = Vec::new();
        let mut count = 0u8;
        running([]).into_iter().for_each(|event| cqrs_es::Aggregate::apply(&mut run, event));
        for (step, back, yes) in steps.into_iter().chain([(u8::MAX, 0, true)]) {
            let number = count.saturating_sub(back);
            let verdict = if yes { Verdict::Approve } else { Verdict::Deny };
            let command = match step {
                0..3 => {
                    count += 1;
                    report(RunReport::ApprovalRequested {
                        approval_id: id(count),
                        prompt: question(),
                        expires_at: None,
                        automatic_decision: None,
                    })
                }
                3..7 => decide(number, verdict),
                7..9 => report(RunReport::DeliveryFailed { approval_id: id(number), error: String::new() }),
                9..11 => report(RunReport::ApprovalClosed {
                    approval_id: id(number),
                    verdict: (step == 9).then_some(verdict),
                }),
                11 => C::Stop,
                _ => report(RunReport::Ended { outcome: RunOutcome::Completed, spend: None }),
            };
            let events = handle(&mut run, command).unwrap_or_default();
            if (3..11).contains(&step) {
                prop_assert!(events.iter().all(|event| event.approval_id() == Some(&id(count)) && number == count));
            }
            log.extend(events);
        }
        for number in 1..=count {
            let events_of_request: Vec<_> =
                log.iter().filter(|event| event.approval_id() == Some(&id(number))).collect();
            let settles = |event: &&E| {
                matches!(event, E::ApprovalDelivered { .. } | E::ApprovalExpired { .. } | E::ApprovalCancelled { .. })
            };
            prop_assert_eq!(events_of_request.iter().position(settles), Some(events_of_request.len() - 1));
        }
    }
}
