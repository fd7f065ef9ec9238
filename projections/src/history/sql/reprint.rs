//! Writes a query out again from its tokens, in forms that every lexer reads alike. Comments, escapes
//! and exotic quotes are where our parser and the database's could disagree about what is code.

use sqlparser::dialect::{Dialect, SQLiteDialect};
use sqlparser::keywords::Keyword;
use sqlparser::tokenizer::{Token, Tokenizer, Whitespace};
use studio_domain::{Problem, problem};

const MAX_TOKENS: usize = 4000;
const MAX_NESTING: usize = 20;

pub(super) fn rewrite(query: &str, dialect: &(dyn Dialect + 'static)) -> Result<String, Problem> {
    let mut tokens =
        Tokenizer::new(dialect, query).tokenize().map_err(|error| Problem::from_text(error.to_string()))?;
    while matches!(tokens.last(), Some(Token::Whitespace(_) | Token::SemiColon)) {
        tokens.pop();
    }
    if tokens.iter().filter(|token| !matches!(token, Token::Whitespace(_))).count() > MAX_TOKENS {
        return Err(Problem::from_text(format!("the query has more than {MAX_TOKENS} words and signs")));
    }
    // To SQLite, `IN name` reads a table, and our parser sees none.
    let words: Vec<_> = tokens.iter().filter(|token| !matches!(token, Token::Whitespace(_))).collect();
    let is_in_table = |pair: &[&Token]| {
        matches!(pair[0], Token::Word(word) if word.keyword == Keyword::IN) && *pair[1] != Token::LParen
    };
    if dialect.is::<SQLiteDialect>() && words.windows(2).any(is_in_table) {
        return Err(Problem::from_text("IN must be followed by a list or a query in brackets"));
    }
    let mut text = String::new();
    let mut depth = 0_usize;
    for token in tokens {
        match &token {
            Token::Whitespace(Whitespace::Newline | Whitespace::SingleLineComment { .. }) => text.push('\n'),
            Token::Whitespace(_) => text.push(' '),
            Token::SingleQuotedString(value) => push_quoted(&mut text, value, "'"),
            Token::Word(word) if word.quote_style.is_some() => push_quoted(&mut text, &word.value, "\""),
            Token::Word(word) if word.value.chars().all(|c| c.is_alphanumeric() || c == '_') => text += &word.value,
            Token::Number(digits, false) => text += digits,
            Token::SemiColon => return Err(Problem::from_text("only one statement can be run at a time")),
            _ if is_plain_symbol(&token) => text += &token.to_string(),
            _ => return Err(problem::not_allowed_in_query(format!("{:.60}", token.to_string()))),
        }
        depth = (depth + usize::from(matches!(token, Token::LParen | Token::LBracket)))
            .saturating_sub(matches!(token, Token::RParen | Token::RBracket).into());
        if depth > MAX_NESTING {
            return Err(Problem::from_text(format!("the query nests more than {MAX_NESTING} brackets")));
        }
    }
    Ok(text)
}

fn is_plain_symbol(token: &Token) -> bool {
    use Token as T;
    matches!(
        token,
        T::Comma
            | T::Period
            | T::LParen
            | T::RParen
            | T::DoubleColon
            | T::Arrow
            | T::LongArrow
            | T::StringConcat
            | T::Eq
            | T::DoubleEq
            | T::Neq
            | T::Lt
            | T::Gt
            | T::LtEq
            | T::GtEq
            | T::Plus
            | T::Minus
            | T::Mul
            | T::Div
            | T::Mod
            | T::Caret
            | T::LBracket
            | T::RBracket
            | T::AtArrow
            | T::ArrowAt
            | T::HashArrow
            | T::HashLongArrow
            | T::Question
            | T::Tilde
            | T::TildeAsterisk
            | T::ExclamationMarkTilde
            | T::ExclamationMarkTildeAsterisk
    )
}

fn push_quoted(text: &mut String, value: &str, delimiter: &str) {
    // A letter directly before the quote would make it another kind of literal.
    if text.ends_with(|last: char| last.is_alphanumeric() || "_'\"".contains(last)) {
        text.push(' ');
    }
    text.extend([delimiter, &value.replace(delimiter, &delimiter.repeat(2)), delimiter]);
}
