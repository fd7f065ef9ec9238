//! Routes for what needs the user.

mod items;
mod read_marks;

use crate::routes::Routes;

pub fn routes() -> Routes {
    Routes::new().merge(items::routes()).merge(read_marks::routes())
}
