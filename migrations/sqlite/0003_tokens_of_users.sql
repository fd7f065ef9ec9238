-- The logins that exist become the first owner's.
ALTER TABLE login_tokens ADD COLUMN user_id TEXT NOT NULL DEFAULT 'owner';
-- What a token is for: a login, the API, a link to a chat, or linking a bot's account.
ALTER TABLE login_tokens ADD COLUMN purpose TEXT NOT NULL DEFAULT 'login';
ALTER TABLE login_tokens ADD COLUMN last_used_at INTEGER;
CREATE INDEX login_tokens_by_user ON login_tokens (user_id, purpose);
CREATE INDEX login_tokens_by_id ON login_tokens (login_id);
