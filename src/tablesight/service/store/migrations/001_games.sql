CREATE TABLE games (
    id INTEGER PRIMARY KEY,
    table_key TEXT NOT NULL,  -- which table it is played on, such as the table file's path
    format INTEGER NOT NULL   -- of its events
);
CREATE INDEX games_by_table ON games (table_key, id);

CREATE TABLE events (
    number INTEGER PRIMARY KEY AUTOINCREMENT,  -- across games, so that a version names its game too
    game INTEGER NOT NULL REFERENCES games (id),
    action_id TEXT UNIQUE,
    time TEXT NOT NULL,
    turn INTEGER NOT NULL,
    outcome TEXT NOT NULL  -- JSON
);
CREATE INDEX events_by_game ON events (game, number);

CREATE TABLE settings (
    name TEXT PRIMARY KEY,
    value TEXT NOT NULL  -- JSON
);
