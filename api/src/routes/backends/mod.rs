//! Routes for the backends that run turns: their list, their status and their settings.

mod backend_list;
mod models;
mod settings;
mod status;
mod studio_yaml;

use crate::routes::Routes;

pub fn routes() -> Routes {
    Routes::new()
        .merge(backend_list::routes())
        .merge(models::routes())
        .merge(settings::routes())
        .merge(status::routes())
        .merge(studio_yaml::routes())
}
