//! What a replay or a judgement needs before it is sent, beyond what every turn does.

use std::path::PathBuf;

use studio_domain::chat::run::{Failure, FailureCause, Run};
use studio_domain::problem;
use studio_domain::replay::purpose::TestPurpose;

use super::execute::Runner;
use super::prepare::NotPrepared;
use crate::access::own_folder;
use crate::access::requester::Requester;
use crate::backends::connection::{Connection, Mode};
use crate::replay::{learned, replays};
use crate::{Error, Principal};

impl Runner {
    /// Returns the folder that the original turn worked in, if the requester can reach it. The model is told of that one,
    /// so that its calls name the same paths as those of the record.
    pub(super) async fn prepare_test(
        &self,
        connection: &Connection,
        purpose: &TestPurpose,
        requester: &Requester,
    ) -> Result<Option<PathBuf>, NotPrepared> {
        let Self { ctx, run } = self;
        let rejected = |why| Failure::new(FailureCause::Rejected, why);
        // What a backend that did not answer can do is not known.
        if connection.mode() == Mode::Disconnected {
            return Err(connection
                .backend()
                .err()
                .unwrap_or(Failure::new(FailureCause::Unreachable, problem::gateway_silent()))
                .into());
        } else if let Some(why) = replays::obstacle(connection, purpose) {
            return Err(rejected(why).into());
        }
        match learned::prepare(ctx, run, purpose).await {
            Err(Error::Refused(why)) => return Err(rejected(why.into_problem()).into()),
            prepared => prepared?,
        }
        let Some((spec, person)) = purpose.replay().zip(requester.person.clone()) else { return Ok(None) };
        let original = ctx.store().load(Run::stream(&spec.original, &spec.of)).await.map_err(Error::from)?;
        let Some(folder) = original.gated_in.as_ref().map(PathBuf::from) else { return Ok(None) };
        Ok(own_folder::can_reach(&ctx.acting_as(Principal::Person(person.into())), &folder).await?.then_some(folder))
    }
}
