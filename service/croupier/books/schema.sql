-- The books, format 1. Operators keep them for years, so a change here needs a new format and a migration.
-- Times are microseconds since 1970, in UTC.

-- Each path that has been read, as a log or for its checkpoints.
create table sources (
    id integer primary key,
    kind text not null,                 -- 'log' or 'checkpoints'
    path blob,                          -- Absolute. A pipe has none.
    name text not null,                 -- The path as the operator gave it, for messages.
    size integer,                       -- The size and time before the last reading.
    modified_ns integer,
    read_at integer not null,
    is_finished integer not null,       -- 0 if it must be read again, even if it does not change.
    checkpoints integer not null default 0,
    unique (path, kind)
);

-- Each file of the log: a header and the lines after it, as its longest copy has them.
create table files (
    id integer primary key,
    header_hash text not null unique,
    writer text,                        -- Format 1 has no writer, number or previous.
    number integer,
    previous text,
    started_at integer not null,        -- The time of its header.
    predates_checkpoints integer not null,  -- 1 if the books held no checkpoint when it was first read.
    lines integer not null,             -- The header counts.
    checked_lines integer not null,     -- The lines that the checks have seen. Later ones are new.
    is_reread integer not null,         -- 1 if a copy has been read since the last checks.
    last_hash text not null,
    ending text,                        -- 'end', or 'last' if the writer stopped. An open file has none.
    settlements integer not null,
    draws integer not null,
    unidentified integer not null,      -- The records that have no round id.
    first_time integer,                 -- The times of its first and last records.
    last_time integer,
    seen_at integer,                    -- When a run last found it, with no more lines. None once it is lost.
    live_at integer,                    -- When it was last read while a server may have been writing it.
    unread_from integer                 -- The time of the first record that was left for the next run.
);

-- Where each file was found. A source may hold several files, and a file may have several copies.
create table copies (
    file integer not null,
    source integer not null,
    agreeing_lines integer not null,    -- How many of its first lines are those in the books.
    differing_number integer,           -- The first line that is not, by its number in the source.
    differing_hash text,                -- A digest of all that differs.
    primary key (file, source)
) without rowid;
create index copies_by_source on copies (source);

-- Each line of each file. Its id is the file's id times 2^32, plus its place in the file, from 1.
create table lines (
    id integer primary key,
    sequence integer not null,
    hash blob not null,
    is_linked integer not null,         -- 0 for a header, and where the chain is broken.
    source integer not null,            -- Where it was first read.
    number integer not null
);
create index breaks on lines (id) where not is_linked;

-- The `table` of each different `rules` line.
create table rules (
    id integer primary key,
    format integer not null,
    document blob not null,
    unique (format, document)
);

-- Each settlement and draw, under its line's id. Amounts are not kept, since settling again gives them.
create table records (
    id integer primary key,
    round_id text,
    is_draw integer not null,
    revision integer not null,
    is_test integer not null,           -- 1 if its currency is XTS.
    has_pocket integer not null,
    time integer not null,
    rules integer,                      -- None if it cannot be replayed.
    -- The JSON list [call, request id, request, answer], compressed by zlib. The answer is null for a
    -- settlement that replays as it was logged.
    body blob not null,
    is_retry integer not null default 0,
    taken_back_at integer               -- When a correction superseded it.
);
create index records_by_round on records (round_id) where round_id is not null;
create index records_by_time on records (time);
create index retries on records (id) where is_retry;
create index taken_back on records (taken_back_at) where taken_back_at is not null;

-- Each carried bet that a settlement sent in or gave out, except in the test currency.
create table carried (
    record integer not null,
    bet text not null,                  -- The JSON list [player, id, position, stake, prison depth].
    currency text not null,
    is_given_out integer not null
);
create index carried_by_record on carried (record);
create index carried_by_bet on carried (bet);

-- Each seeded draw.
create table nonces (
    record integer primary key,
    commitment text not null,
    client_seed text not null,
    nonce integer not null
);
create index nonces_in_order on nonces (commitment, client_seed, nonce);

-- Each checkpoint that has been read.
create table checkpoints (
    writer text not null,
    file_number integer not null,
    sequence integer not null,
    hash text not null,
    source integer not null,
    number integer not null,
    line integer,                       -- The line that it matches, once that has been read.
    primary key (writer, file_number, sequence, hash)
) without rowid;
create index checkpoints_by_line on checkpoints (line);

-- The problems and notes that outlast a run. A check replaces those of its subject when that has new lines.
create table findings (
    subject text not null,              -- Such as 'round r1' or 'source 7'.
    code text not null,
    id text,                            -- A note has none.
    message text not null,
    line integer,
    file_name text,
    number integer,
    round_id text,
    player text,
    time integer,                       -- `Findings.add` explains these two.
    shown_if text
);
create index findings_by_subject on findings (subject);
