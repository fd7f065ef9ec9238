//! Routes for Studio's plugin, the sandbox, questions, steering, and the record of a turn's model calls.

pub(crate) mod dto;
mod model_calls;
mod plugin;
mod questions;
mod sandbox;
mod steering;

use crate::routes::Routes;

pub fn routes() -> Routes {
    Routes::new()
        .merge(model_calls::routes())
        .merge(plugin::routes())
        .merge(questions::routes())
        .merge(sandbox::routes())
        .merge(steering::routes())
}
