//! Going on after a step has failed, was stopped or was left incomplete.

use super::plan::MAX_PROMPT;
use super::{Dispatch, DispatchEvent, Ending, Stage, Step, Worker};
use crate::aggregate::name;
use crate::{Refusal, redaction};

/// A step that has been run this often is not retried again.
const MAX_ATTEMPTS: usize = 20;

fn conflict<T>(why: &str) -> Result<T, Refusal> {
    Err(Refusal::Conflict(why.into()))
}

impl Dispatch {
    /// The steps with this id, or all, if the dispatch can go on.
    fn meant(&self, id: Option<&str>) -> Result<Vec<usize>, Refusal> {
        let meant: Vec<_> =
            (0..self.steps.len()).filter(|&step| id.is_none_or(|id| self.steps[step].id == id)).collect();
        match () {
            () if meant.is_empty() => Err(Refusal::NotFound("stepId: there is no such step".into())),
            () if self.order()?.goal == redaction::MARK => conflict("this dispatch has been erased"),
            () if self.stop_requested && self.ending.is_none() => conflict("this dispatch is still being stopped"),
            () => Ok(meant),
        }
    }

    pub(super) fn to_retry(&self, id: Option<&str>) -> Result<Vec<usize>, Refusal> {
        let meant = self.meant(id)?;
        let is_resumed = id.is_none() && self.ending == Some(Ending::Cancelled);
        let mut steps: Vec<_> = meant.iter().copied().filter(|&step| self.has_fallen(step)).collect();
        if steps.is_empty() && !is_resumed {
            let is_short = |step: &usize| self.is_at(*step, Stage::Skipped) || self.progress[*step].is_incomplete;
            steps = self.with_followers(meant.into_iter().filter(is_short).collect());
        }
        match () {
            () if steps.is_empty() && !is_resumed => {
                conflict("only a step that failed, was stopped or is incomplete can be retried")
            }
            () if steps.iter().any(|&step| self.is_at(step, Stage::Underway)) => {
                conflict("a step that has its result is still running; wait for that, or stop it")
            }
            () if steps.iter().any(|&step| self.progress[step].attempts.len() >= MAX_ATTEMPTS) => {
                conflict(&format!("a step is run {MAX_ATTEMPTS} times at most; start afresh"))
            }
            () => Ok(steps),
        }
    }

    /// These steps, and those that have begun on their results, however indirectly.
    fn with_followers(&self, mut steps: Vec<usize>) -> Vec<usize> {
        let follows = |steps: &[usize], step: usize| {
            !self.is_at(step, Stage::Waiting)
                && !steps.contains(&step)
                && self.steps[step].after.iter().any(|on| steps.contains(on))
        };
        while let Some(step) = (0..self.steps.len()).find(|&step| follows(&steps, step)) {
            steps.push(step);
        }
        steps.sort_unstable();
        steps
    }

    pub(super) fn edit(&self, id: &str, prompt: String) -> Result<Vec<DispatchEvent>, Refusal> {
        let prompt = name("prompt", Some(prompt), MAX_PROMPT)?.ok_or(Refusal::Invalid("prompt is required".into()))?;
        let mut steps = self.meant(Some(id))?;
        steps.retain(|&step| self.is_at(step, Stage::Waiting));
        let edited = |step: usize| DispatchEvent::StepEdited {
            step,
            prompt: Some(prompt.clone()),
            worker: self.steps[step].worker.clone(),
            by_hand: true,
        };
        Ok(steps.into_iter().map(edited).collect())
    }

    pub(super) fn skip(&self, id: &str) -> Result<Vec<DispatchEvent>, Refusal> {
        let mut steps = self.meant(Some(id))?;
        steps.retain(|&step| self.has_fallen(step));
        if steps.is_empty() {
            return conflict("only a step that failed or was stopped can be skipped");
        } else if steps.iter().any(|&step| self.steps[step].worker == Worker::Planner) {
            return conflict("a mission cannot go on without its plan");
        }
        let skipped = steps.into_iter().map(|step| DispatchEvent::StepSkipped { step });
        Ok(skipped.chain([DispatchEvent::Retried { steps: Vec::new() }]).collect())
    }

    /// A step that is asked the goal itself follows a corrected goal, also after it was edited by hand.
    pub(super) fn drop_edits_of_the_goal(&self) -> impl Iterator<Item = DispatchEvent> {
        let is_edited = |step: &usize| self.is_at(*step, Stage::Waiting) && self.progress[*step].unedited == Some(None);
        (0..self.steps.len()).filter(is_edited).map(|step| DispatchEvent::StepEdited {
            step,
            prompt: None,
            worker: self.steps[step].worker.clone(),
            by_hand: false,
        })
    }

    /// A prompt that was edited by hand stays, until the workflow's is changed again.
    pub(super) fn follow(&self, now: &[Step]) -> Vec<DispatchEvent> {
        let edit = |step: usize| {
            let (old, progress) = (&self.steps[step], &self.progress[step]);
            let same_task: Vec<_> = now.iter().filter(|new| new.id == old.id).collect();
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
        let is_to_run = |step: &usize| self.is_at(*step, Stage::Waiting);
        (0..self.steps.len()).filter(is_to_run).filter_map(edit).collect()
    }
}
