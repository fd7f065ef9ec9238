//! Hermes's own kanban boards.

use axum::Json;
use axum::http::StatusCode;
use serde::Serialize;
use studio_domain::Millis;
use studio_domain::hermes::kanban::{KanbanChange, NewKanbanCard};
use studio_runtime::Context;
use studio_runtime::hermes::kanban;
use utoipa::ToSchema;

use crate::http::error::Result;
use crate::http::extract::body::Command;
use crate::http::extract::path::Path;
use crate::http::reply::{Acknowledged, Committed, OK};
use crate::http::route::routes;
use crate::routes::Routes;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_kanban_boards => Admin))
        .routes(routes!(list_kanban_cards => Admin, create_kanban_card => Admin))
        .routes(routes!(get_kanban_card => Admin, change_kanban_card => Admin))
}

#[derive(Serialize, ToSchema)]
struct KanbanBoard {
    slug: String,
    name: String,
}

#[derive(Serialize, ToSchema)]
struct KanbanBoardList {
    ok: bool,
    boards: Vec<KanbanBoard>,
}

/// List Hermes's own boards
#[utoipa::path(get, path = "/api/hermes-boards", tag = "Tasks", responses((status = OK, body = KanbanBoardList)))]
async fn list_kanban_boards(ctx: Context) -> Result<Json<KanbanBoardList>> {
    let boards =
        kanban::boards(&ctx).await?.into_iter().map(|board| KanbanBoard { slug: board.slug, name: board.name });
    Ok(Json(KanbanBoardList { ok: true, boards: boards.collect() }))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct KanbanCard {
    id: String,
    title: String,
    /// In Hermes's words, such as `ready`.
    status: String,
    /// A Hermes profile.
    #[schema(required)]
    assignee: Option<String>,
    created_at: Millis,
    comment_count: u32,
}

impl From<kanban::KanbanCard> for KanbanCard {
    fn from(kanban::KanbanCard { id, title, status, assignee, created_at, comment_count }: kanban::KanbanCard) -> Self {
        Self { id, title, status, assignee, created_at, comment_count }
    }
}

#[derive(Serialize, ToSchema)]
struct KanbanCardList {
    ok: bool,
    cards: Vec<KanbanCard>,
    /// How many there are. Up to 1000 are listed.
    total: u32,
}

/// List the cards of one of Hermes's boards, without the archived ones
#[utoipa::path(
    get, path = "/api/hermes-boards/{board}/cards", tag = "Tasks",
    params(("board" = String, Path)), responses((status = OK, body = KanbanCardList)),
)]
async fn list_kanban_cards(ctx: Context, Path(board): Path<String>) -> Result<Json<KanbanCardList>> {
    let (cards, total) = kanban::cards(&ctx, board).await?;
    Ok(Json(KanbanCardList { ok: true, cards: cards.into_iter().map(KanbanCard::from).collect(), total }))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct KanbanComment {
    id: i64,
    author: String,
    text: String,
    created_at: Millis,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct KanbanCardDetails {
    ok: bool,
    card: KanbanCard,
    #[schema(required)]
    description: Option<String>,
    #[schema(required)]
    result: Option<String>,
    depends_on: Vec<KanbanCard>,
    /// The newest 200, oldest first.
    comments: Vec<KanbanComment>,
}

/// Get a card of one of Hermes's boards
#[utoipa::path(
    get, path = "/api/hermes-boards/{board}/cards/{id}", tag = "Tasks",
    params(("board" = String, Path), ("id" = String, Path)), responses((status = OK, body = KanbanCardDetails)),
)]
async fn get_kanban_card(ctx: Context, Path((board, id)): Path<(String, String)>) -> Result<Json<KanbanCardDetails>> {
    let kanban::KanbanCardDetails { card, description, result, depends_on, comments } =
        kanban::card(&ctx, board, id).await?;
    let comment =
        |kanban::KanbanComment { id, author, text, created_at }| KanbanComment { id, author, text, created_at };
    Ok(Json(KanbanCardDetails {
        ok: true,
        card: card.into(),
        description,
        result,
        depends_on: depends_on.into_iter().map(KanbanCard::from).collect(),
        comments: comments.into_iter().map(comment).collect(),
    }))
}

#[derive(Serialize, ToSchema)]
struct KanbanCardCreated {
    ok: bool,
    id: String,
}

/// Create a card on one of Hermes's boards, through `hermes kanban`
#[utoipa::path(
    post, path = "/api/hermes-boards/{board}/cards", tag = "Tasks",
    params(("board" = String, Path)), request_body = NewKanbanCard, responses((status = CREATED, body = KanbanCardCreated)),
)]
async fn create_kanban_card(
    ctx: Context,
    Path(board): Path<String>,
    command: Command<NewKanbanCard>,
) -> Result<(StatusCode, Committed<KanbanCardCreated>)> {
    let (commit, id) = kanban::create(&ctx, &command.origin, board, command.body).await?;
    Ok((StatusCode::CREATED, Committed(commit.position, KanbanCardCreated { ok: true, id })))
}

/// Change a card of one of Hermes's boards, through `hermes kanban`
///
/// 409, with Hermes's reason, if Hermes refuses.
#[utoipa::path(
    post, path = "/api/hermes-boards/{board}/cards/{id}", tag = "Tasks",
    params(("board" = String, Path), ("id" = String, Path)),
    request_body = KanbanChange, responses((status = OK, body = Acknowledged)),
)]
async fn change_kanban_card(
    ctx: Context,
    Path((board, id)): Path<(String, String)>,
    command: Command<KanbanChange>,
) -> Result<Committed<Acknowledged>> {
    Ok(Committed(kanban::change(&ctx, &command.origin, board, id, command.body).await?.position, OK))
}
