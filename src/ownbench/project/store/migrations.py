"""The schema, as numbered steps. A released step never changes; add another after it."""

MIGRATIONS = (
    """
    -- Paid work. Rows are never removed: asking again keeps the history.
    CREATE TABLE responses (
        id INTEGER PRIMARY KEY,
        key TEXT NOT NULL,          -- fingerprint of the candidate and the rendered request
        repeat INTEGER NOT NULL,
        created REAL NOT NULL,      -- seconds since 1970, as all times here
        status TEXT NOT NULL,
        text TEXT NOT NULL,
        error TEXT,
        latency REAL,
        input_tokens INTEGER,
        output_tokens INTEGER,
        cached_tokens INTEGER,
        cost REAL,
        details TEXT NOT NULL,      -- JSON
        superseded INTEGER NOT NULL DEFAULT 0   -- asked again with --fresh, so not to be reused
    );
    CREATE INDEX responses_by_key ON responses (key, repeat);

    -- One row per version of an item.
    CREATE TABLE items (
        id INTEGER PRIMARY KEY,
        fingerprint TEXT NOT NULL UNIQUE,
        body TEXT NOT NULL          -- JSON
    );

    -- Items in one order. The fingerprint covers the items, the template and the scorer.
    CREATE TABLE benchmarks (
        id INTEGER PRIMARY KEY,
        name TEXT NOT NULL,
        fingerprint TEXT NOT NULL,
        protocol TEXT NOT NULL      -- JSON
    );
    CREATE TABLE benchmark_items (
        benchmark INTEGER NOT NULL REFERENCES benchmarks,
        position INTEGER NOT NULL,
        item INTEGER NOT NULL REFERENCES items,
        PRIMARY KEY (benchmark, position)
    ) WITHOUT ROWID;

    -- A label has no response, a grade has one, a preference has two.
    CREATE TABLE judgments (
        id INTEGER PRIMARY KEY,
        item INTEGER NOT NULL REFERENCES items,
        response INTEGER REFERENCES responses,
        other_response INTEGER REFERENCES responses,
        author TEXT NOT NULL,
        author_kind TEXT NOT NULL,
        created REAL NOT NULL,
        status TEXT NOT NULL,
        "values" TEXT NOT NULL,     -- JSON
        extracted TEXT,
        reason TEXT
    );
    CREATE INDEX judgments_by_response ON judgments (response, item, author);

    CREATE TABLE runs (
        id INTEGER PRIMARY KEY,
        benchmark INTEGER NOT NULL REFERENCES benchmarks,
        started REAL NOT NULL,
        finished REAL,              -- NULL while running, and after a kill
        spec TEXT NOT NULL          -- JSON: candidates, repeats, decision rules, warnings
    );
    -- `candidate` and `position` index the run's candidates and its benchmark's items.
    CREATE TABLE outcomes (
        run INTEGER NOT NULL REFERENCES runs,
        candidate INTEGER NOT NULL,
        position INTEGER NOT NULL,
        repeat INTEGER NOT NULL,
        response INTEGER NOT NULL REFERENCES responses,
        judgment INTEGER REFERENCES judgments,
        reused INTEGER NOT NULL,
        PRIMARY KEY (run, candidate, position, repeat)
    ) WITHOUT ROWID;

    -- The gate's ledger, written before each attempt leaves.
    CREATE TABLE routes (
        id INTEGER PRIMARY KEY,
        run INTEGER REFERENCES runs,
        role TEXT NOT NULL,
        candidate TEXT NOT NULL,
        destination TEXT NOT NULL,
        controlled INTEGER NOT NULL
    );
    CREATE TABLE sends (
        id INTEGER PRIMARY KEY,
        route INTEGER NOT NULL REFERENCES routes,
        sent REAL NOT NULL,
        item TEXT NOT NULL,
        text_fingerprint TEXT NOT NULL
    );
    """,
    """
    -- A team's own benchmarks.
    CREATE TABLE versions (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        name TEXT NOT NULL,
        number INTEGER NOT NULL,
        meta TEXT NOT NULL,         -- JSON
        members TEXT NOT NULL,      -- JSON
        UNIQUE (name, number)
    );
    CREATE TABLE labels (
        id INTEGER PRIMARY KEY,
        name TEXT NOT NULL,
        round INTEGER NOT NULL,
        item TEXT NOT NULL,
        rater TEXT NOT NULL,
        action TEXT NOT NULL,
        value TEXT NOT NULL,
        note TEXT NOT NULL,
        created REAL NOT NULL,
        via TEXT NOT NULL,
        undone REAL
    );
    CREATE INDEX labels_by_round ON labels (name, round);
    CREATE TABLE raters (
        name TEXT NOT NULL,
        rater TEXT NOT NULL,
        role TEXT NOT NULL,
        token TEXT NOT NULL,
        PRIMARY KEY (name, rater, role)
    );

    -- Canonical text that is sealed now, whichever benchmark or file it turns up in.
    CREATE TABLE sealed (
        passage TEXT NOT NULL,
        name TEXT NOT NULL,
        item TEXT NOT NULL,
        PRIMARY KEY (passage, name, item)
    );
    CREATE TABLE events (
        id INTEGER PRIMARY KEY,
        name TEXT NOT NULL,
        time REAL NOT NULL,
        kind TEXT NOT NULL,
        who TEXT NOT NULL,
        detail TEXT NOT NULL        -- JSON
    );
    CREATE TABLE event_items (
        event INTEGER NOT NULL REFERENCES events,
        item TEXT NOT NULL,
        text_fingerprint TEXT NOT NULL,
        sealed INTEGER NOT NULL
    );
    CREATE INDEX event_items_by_event ON event_items (event);

    ALTER TABLE sends ADD COLUMN sealed INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE routes ADD COLUMN benchmark TEXT NOT NULL DEFAULT '';
    UPDATE routes SET benchmark = (
        SELECT name FROM runs JOIN benchmarks ON benchmarks.id = runs.benchmark WHERE runs.id = run
    ) WHERE run IS NOT NULL;
    """,
    """
    -- US dollars counted against --budget, with those of calls that gave no answer.
    ALTER TABLE runs ADD COLUMN spent REAL NOT NULL DEFAULT 0;

    CREATE INDEX responses_that_failed ON responses (key, repeat) WHERE status = 'error';

    -- The requests that a live process is about to make. `slots` is JSON: [[key, repeat], ...].
    CREATE TABLE claims (
        owner TEXT PRIMARY KEY,
        slots TEXT NOT NULL
    );
    CREATE TABLE batches (
        token TEXT PRIMARY KEY,
        destination TEXT NOT NULL,
        created REAL NOT NULL,
        remote TEXT,                -- the vendor's id
        slots TEXT NOT NULL,
        params TEXT NOT NULL,       -- JSON, as sent
        closed REAL                 -- when its results were saved
    );
    """,
    """
    -- People's answers to a judge's questions. `question` fingerprints all that they were shown.
    CREATE TABLE grades (
        id INTEGER PRIMARY KEY,
        name TEXT NOT NULL,
        question TEXT NOT NULL,
        rater TEXT NOT NULL,
        value TEXT NOT NULL,        -- empty for a skip
        note TEXT NOT NULL,
        created REAL NOT NULL,
        via TEXT NOT NULL,
        undone REAL
    );
    -- When each question was first put to people.
    CREATE TABLE offers (
        name TEXT NOT NULL,
        question TEXT NOT NULL,
        created REAL NOT NULL,
        PRIMARY KEY (name, question)
    ) WITHOUT ROWID;
    -- `judge` fingerprints its models, their versions, its prompt and its rubric.
    CREATE TABLE calibrations (
        name TEXT NOT NULL,
        judge TEXT NOT NULL,
        items INTEGER NOT NULL,
        created REAL NOT NULL,
        PRIMARY KEY (name, judge)
    );
    """,
    """
    -- Other tools' logs. A run's spec lists those that it was joined from.
    CREATE TABLE imports (
        id INTEGER PRIMARY KEY,
        about TEXT NOT NULL         -- JSON: tool, model, task, protocol
    );
    CREATE TABLE imported (
        log INTEGER NOT NULL REFERENCES imports,
        response INTEGER NOT NULL REFERENCES responses,
        item INTEGER NOT NULL REFERENCES items,
        judgment INTEGER REFERENCES judgments,
        key TEXT NOT NULL,          -- pairs the item across logs
        terms TEXT NOT NULL,        -- JSON
        PRIMARY KEY (log, response)
    ) WITHOUT ROWID;
    """,
    """
    -- What was put before a voter. `pairings` is JSON: the one shown, then those that need nobody.
    CREATE TABLE ballots (
        id TEXT PRIMARY KEY,        -- random, since it reaches the browser
        name TEXT NOT NULL,
        voter TEXT NOT NULL,
        pairings TEXT NOT NULL,
        created REAL NOT NULL
    );
    CREATE TABLE votes (
        id INTEGER PRIMARY KEY,
        ballot TEXT NOT NULL REFERENCES ballots,
        choice TEXT NOT NULL,
        created REAL NOT NULL,
        undone REAL
    );
    CREATE UNIQUE INDEX votes_that_stand ON votes (ballot) WHERE undone IS NULL;
    """,
    """
    CREATE TABLE audits (
        id INTEGER PRIMARY KEY,
        name TEXT NOT NULL,
        command TEXT NOT NULL,
        created REAL NOT NULL,
        items TEXT NOT NULL,        -- fingerprint of their ids
        findings TEXT NOT NULL      -- JSON
    );
    """,
    """
    -- US dollars that count against a budget: one row for each process, and one for each batch.
    CREATE TABLE spending (
        id INTEGER PRIMARY KEY,
        budget TEXT NOT NULL,       -- the same for every try at one command
        created REAL NOT NULL,
        dollars REAL NOT NULL,      -- with all that is set aside for calls whose bill is unknown
        batch TEXT UNIQUE REFERENCES batches
    );
    -- The tries that have not been completed since.
    INSERT INTO spending (budget, created, dollars)
    SELECT json_extract(spec, '$.job'), started, spent FROM runs AS try
    WHERE spent > 0 AND json_extract(spec, '$.job') IS NOT NULL AND NOT EXISTS (
        SELECT 1 FROM runs WHERE id >= try.id AND finished IS NOT NULL
        AND json_extract(spec, '$.job') = json_extract(try.spec, '$.job')
        AND NOT EXISTS (SELECT 1 FROM outcomes WHERE run = runs.id AND judgment IS NULL)
        AND json_extract(spec, '$.budget_reached') IS NULL
    );
    """,
    """
    -- Projects whose files were stored here. Their seals hold here too.
    CREATE TABLE linked_projects (
        path TEXT PRIMARY KEY       -- absolute, or from this project's folder
    );
    """,
    """
    -- The grades by a run's scorers after the first. `scorer` indexes `other_scorers` in its spec.
    CREATE TABLE other_outcomes (
        run INTEGER NOT NULL REFERENCES runs,
        scorer INTEGER NOT NULL,
        candidate INTEGER NOT NULL,
        position INTEGER NOT NULL,
        repeat INTEGER NOT NULL,
        judgment INTEGER REFERENCES judgments,
        PRIMARY KEY (run, scorer, candidate, position, repeat)
    ) WITHOUT ROWID;
    """,
    """
    -- The runs that people's review decides. Their grades are in `grades`, under no name.
    CREATE TABLE reviews (
        run INTEGER PRIMARY KEY REFERENCES runs,
        name TEXT NOT NULL,
        rubric TEXT
    );
    """,
)
