//! Retrying, editing and skipping steps after one has failed, was stopped or was left incomplete.

use super::plan::MAX_PROMPT;
use super::step::{Step, StepStage, WorkOutcome, Worker};
use super::{Dispatch, DispatchEvent};
use crate::aggregate::trimmed_name;
use crate::history::redaction;
use crate::{CommandError, problem};

/// A step that has been run this often is not retried again.
const MAX_ATTEMPTS: usize = 20;

impl Dispatch {
    /// The steps with this id, or all steps. Fails if there are none, or if the dispatch cannot continue.
    fn select_steps(&self, id: Option<&str>) -> Result<Vec<usize>, CommandError> {
        let selected: Vec<_> =
            (0..self.steps.len()).filter(|&step| id.is_none_or(|id| self.steps[step].id == id)).collect();
        if selected.is_empty() {
            return Err(CommandError::NotFound(problem::no_such_thing("step").about("stepId")));
        }
        if self.spec()?.goal == redaction::REDACTION_MARKER {
            return Err(CommandError::Conflict(problem::dispatch_erased()));
        }
        if self.stop_requested && self.ending.is_none() {
            return Err(CommandError::Conflict(problem::dispatch_stopping()));
        }
        Ok(selected)
    }

    pub(super) fn steps_to_retry(&self, id: Option<&str>) -> Result<Vec<usize>, CommandError> {
        let selected = self.select_steps(id)?;
        let is_resumed = id.is_none() && self.ending == Some(WorkOutcome::Cancelled);
        let mut steps: Vec<_> = selected.iter().copied().filter(|&step| self.has_failed_or_stopped(step)).collect();
        if steps.is_empty() && !is_resumed {
            let is_unfinished =
                |step: &usize| self.is_at(*step, StepStage::Skipped) || self.progress[*step].is_incomplete;
            steps = self.with_dependents(selected.into_iter().filter(is_unfinished).collect());
        }
        if steps.is_empty() && !is_resumed {
            return Err(CommandError::Conflict(problem::nothing_to_retry()));
        }
        if steps.iter().any(|&step| self.is_at(step, StepStage::Underway)) {
            return Err(CommandError::Conflict(problem::follower_running()));
        }
        if steps.iter().any(|&step| self.progress[step].attempts.len() >= MAX_ATTEMPTS) {
            return Err(CommandError::Conflict(problem::too_many_attempts_at_step(MAX_ATTEMPTS)));
        }
        Ok(steps)
    }

    /// These steps, and every started step that depends on one of them, directly or not.
    fn with_dependents(&self, mut steps: Vec<usize>) -> Vec<usize> {
        let is_dependent = |steps: &[usize], step: usize| {
            !self.is_at(step, StepStage::Waiting)
                && !steps.contains(&step)
                && self.steps[step].after.iter().any(|dependency| steps.contains(dependency))
        };
        while let Some(step) = (0..self.steps.len()).find(|&step| is_dependent(&steps, step)) {
            steps.push(step);
        }
        steps.sort_unstable();
        steps
    }

    pub(super) fn edit(&self, id: &str, prompt: String) -> Result<Vec<DispatchEvent>, CommandError> {
        let prompt = trimmed_name("prompt", Some(prompt), MAX_PROMPT)?
            .ok_or(CommandError::Invalid(problem::is_required("prompt")))?;
        let mut steps = self.select_steps(Some(id))?;
        steps.retain(|&step| self.is_at(step, StepStage::Waiting));
        let edited = |step: usize| DispatchEvent::StepEdited {
            step,
            prompt: Some(prompt.clone()),
            worker: self.steps[step].worker.clone(),
            by_hand: true,
        };
        Ok(steps.into_iter().map(edited).collect())
    }

    pub(super) fn revise(&self, prompt: String, id: Option<&str>) -> Result<Vec<DispatchEvent>, CommandError> {
        let mut steps = self.select_steps(id)?;
        let is_needed = |step: usize| {
            (0..self.steps.len())
                .any(|later| self.steps[later].after.contains(&step) && !self.is_at(later, StepStage::Skipped))
        };
        steps.retain(|&step| {
            self.is_at(step, StepStage::Over(WorkOutcome::Completed)) && (id.is_some() || !is_needed(step))
        });
        if self.ending.is_none() {
            return Err(CommandError::Conflict(problem::card_running()));
        } else if (id.is_none() && self.ending != Some(WorkOutcome::Completed)) || steps.is_empty() {
            return Err(CommandError::Conflict(problem::no_result_to_change()));
        } else if steps.iter().any(|&step| self.progress[step].attempts.len() >= MAX_ATTEMPTS) {
            return Err(CommandError::Conflict(problem::too_many_attempts_at_step(MAX_ATTEMPTS)));
        }
        let prompt = trimmed_name("message", Some(prompt), MAX_PROMPT)?
            .ok_or(CommandError::Invalid(problem::is_required("message")))?;
        let edited = |&step: &usize| DispatchEvent::StepEdited {
            step,
            prompt: Some(prompt.clone()),
            worker: self.steps[step].worker.clone(),
            by_hand: true,
        };
        Ok(steps.iter().map(edited).chain([DispatchEvent::Retried { steps: steps.clone() }]).collect())
    }

    pub(super) fn skip(&self, id: &str) -> Result<Vec<DispatchEvent>, CommandError> {
        let mut steps = self.select_steps(Some(id))?;
        steps.retain(|&step| self.has_failed_or_stopped(step));
        if steps.is_empty() {
            return Err(CommandError::Conflict(problem::nothing_to_skip()));
        } else if steps.iter().any(|&step| self.steps[step].worker == Worker::Planner) {
            return Err(CommandError::Conflict(problem::plan_not_skippable()));
        }
        let skipped = steps.into_iter().map(|step| DispatchEvent::StepSkipped { step });
        Ok(skipped.chain([DispatchEvent::Retried { steps: Vec::new() }]).collect())
    }

    /// Undoes manual edits of the waiting steps whose prompt was the goal itself, so that they get the corrected goal.
    pub(super) fn revert_edits_of_goal_steps(&self) -> impl Iterator<Item = DispatchEvent> {
        let is_edited =
            |step: &usize| self.is_at(*step, StepStage::Waiting) && self.progress[*step].unedited == Some(None);
        (0..self.steps.len()).filter(is_edited).map(|step| DispatchEvent::StepEdited {
            step,
            prompt: None,
            worker: self.steps[step].worker.clone(),
            by_hand: false,
        })
    }

    /// Updates the waiting steps from `workflow`. A prompt that was edited by hand stays, unless the workflow's prompt
    /// has changed since.
    pub(super) fn follow_workflow(&self, workflow: &[Step]) -> Vec<DispatchEvent> {
        let edit = |step: usize| {
            let old = &self.steps[step];
            let progress = &self.progress[step];
            let same_task: Vec<_> = workflow.iter().filter(|new| new.id == old.id).collect();
            let is_alone = same_task.len() == 1 && self.steps.iter().filter(|other| other.id == old.id).count() == 1;
            let new = same_task.into_iter().find(|new| is_alone || new.worker == old.worker)?;
            let is_reworded = new.prompt != *progress.unedited.as_ref().unwrap_or(&old.prompt);
            let prompt = if is_reworded { &new.prompt } else { &old.prompt };
            (is_reworded || new.worker != old.worker).then(|| DispatchEvent::StepEdited {
                step,
                prompt: prompt.clone(),
                worker: new.worker.clone(),
                by_hand: !is_reworded && progress.unedited.is_some(),
            })
        };
        let is_to_run = |step: &usize| self.is_at(*step, StepStage::Waiting);
        (0..self.steps.len()).filter(is_to_run).filter_map(edit).collect()
    }
}
