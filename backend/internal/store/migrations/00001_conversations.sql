-- +goose Up
-- Times are Unix microseconds. The columns that hold lists or objects are JSON.
CREATE TABLE conversations (
    id             TEXT PRIMARY KEY,
    title          TEXT NOT NULL,
    created_at     INTEGER NOT NULL,
    updated_at     INTEGER NOT NULL,
    current_run_id TEXT NOT NULL,
    allowed_tools  TEXT NOT NULL,
    settings       TEXT NOT NULL
) STRICT;
CREATE INDEX conversations_by_age ON conversations (updated_at, id);

-- The large column comes last, so that reading the others skips its pages.
CREATE TABLE runs (
    position        INTEGER PRIMARY KEY,
    id              TEXT NOT NULL UNIQUE,
    conversation_id TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE,
    parent_id       TEXT NOT NULL,
    status          TEXT NOT NULL,
    created_at      INTEGER NOT NULL,
    attachments     TEXT NOT NULL,
    content         TEXT NOT NULL,
    messages        TEXT NOT NULL
) STRICT;
CREATE INDEX runs_by_conversation ON runs (conversation_id);
CREATE INDEX runs_running ON runs (conversation_id) WHERE status = 'running';

-- Each row holds the events of one checkpoint.
CREATE TABLE checkpoints (
    run_id        TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    last_event_id INTEGER NOT NULL,
    events        TEXT NOT NULL,
    PRIMARY KEY (run_id, last_event_id)
) STRICT;

-- Attachments and the pieces of requests, each once per conversation.
CREATE TABLE blobs (
    conversation_id TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE,
    digest          BLOB NOT NULL,
    data            BLOB NOT NULL,
    PRIMARY KEY (conversation_id, digest)
) STRICT;

CREATE TABLE requests (
    run_id  TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    round   INTEGER NOT NULL,
    digests BLOB NOT NULL,
    PRIMARY KEY (run_id, round)
) STRICT;

-- The searchable texts: questions, answers and, with an empty run_id, titles.
CREATE TABLE passages (
    position        INTEGER PRIMARY KEY,
    conversation_id TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE,
    run_id          TEXT NOT NULL,
    text            TEXT NOT NULL
) STRICT;
CREATE INDEX passages_by_conversation ON passages (conversation_id);

CREATE VIRTUAL TABLE search USING fts5 (
    text, content = passages, content_rowid = position, columnsize = 0,
    tokenize = 'unicode61 remove_diacritics 2', prefix = '2 3 4'
);
-- Without this, deleted words stay in the index until its segments merge.
INSERT INTO search (search, rank) VALUES ('secure-delete', 1);

-- +goose StatementBegin
CREATE TRIGGER passage_deleted AFTER DELETE ON passages BEGIN
    INSERT INTO search (search, rowid, text) VALUES ('delete', old.position, old.text);
END;
-- +goose StatementEnd
