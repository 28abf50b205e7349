-- +goose Up
CREATE TABLE ask_sessions (
    id       TEXT PRIMARY KEY,
    used_at  INTEGER NOT NULL,
    messages TEXT NOT NULL
) STRICT;
CREATE INDEX ask_sessions_used_at ON ask_sessions (used_at);
