-- Optional in format 1: the first write adds these. The triggers keep them correct when a version
-- that does not know them writes the gallery.

-- A second copy of each row of `prints`, on other pages. `key_copy` detects a damaged `print`.
CREATE TABLE replicas (
    print         INTEGER PRIMARY KEY,
    id            TEXT NOT NULL,
    subject       TEXT,
    finger        TEXT,
    origin        TEXT NOT NULL,
    ppi_x         REAL NOT NULL,
    ppi_y         REAL NOT NULL,
    source_sha256 BLOB NOT NULL,
    row_sha256    BLOB NOT NULL,
    key_copy      INTEGER NOT NULL,
    sketch_crc32  INTEGER NOT NULL
) STRICT;

-- An append-only log of changed keys. `token` tells apart two files' entries of equal `sequence`.
CREATE TABLE changes (
    sequence INTEGER PRIMARY KEY,
    print    INTEGER,
    token    INTEGER NOT NULL DEFAULT (random())
) STRICT;

INSERT INTO changes (print) VALUES (NULL);

CREATE TRIGGER log_features AFTER INSERT ON sketches BEGIN
    INSERT INTO changes (print) VALUES (new.print);
END;

CREATE TRIGGER log_removal AFTER DELETE ON prints BEGIN
    DELETE FROM replicas WHERE print = old.key;
    INSERT INTO changes (print) VALUES (old.key);
END;
