PRAGMA application_id = 1953656676;
PRAGMA user_version = 3;
BEGIN TRANSACTION;
CREATE TABLE advice (question TEXT PRIMARY KEY, answer TEXT NOT NULL, time REAL NOT NULL);
CREATE TABLE batch_names (
            tasklet TEXT, name TEXT, batch INTEGER NOT NULL REFERENCES batches ON DELETE CASCADE, PRIMARY KEY (tasklet, name));
INSERT INTO "batch_names" VALUES('invoice','af3008de4d73fd13f45620624c2c52d6',1);
INSERT INTO "batch_names" VALUES('invoice','/data/invoices.csv',1);
CREATE TABLE batch_rows (
            batch INTEGER REFERENCES batches ON DELETE CASCADE, key TEXT, body TEXT NOT NULL,
            PRIMARY KEY (batch, key));
INSERT INTO "batch_rows" VALUES(1,'5cea6d285c2e27b17a36b47640da32b1.1','{"row":2,"task":"Create an invoice \"N-0\" for 100, due 2031-03-04","status":"done","writes":[{"method":"POST","url":"http://127.0.0.1:42327/invoices/new","changes":[{"field":"Number","old":null,"new":"N-0"}],"state":"confirmed"}]}');
INSERT INTO "batch_rows" VALUES(1,'7135caee919c8946945cad8baaa397f3.1','{"row":3,"task":"Create an invoice \"N-1\" for 101, due 2031-03-04","status":"unknown","writes":[{"method":"POST","url":"http://127.0.0.1:42327/invoices/new","changes":[{"field":"Number","old":null,"new":"N-1"}],"state":"sent"}]}');
CREATE TABLE batches (id INTEGER PRIMARY KEY, interrupted INTEGER NOT NULL DEFAULT 0);
INSERT INTO "batches" VALUES(1,0);
CREATE TABLE edges (
            origin TEXT, source TEXT, action TEXT, link TEXT, target TEXT NOT NULL, body TEXT NOT NULL,
            seen REAL NOT NULL, failures INTEGER NOT NULL DEFAULT 0, PRIMARY KEY (origin, source, action, link));
CREATE TABLE jobs (
            number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, key TEXT UNIQUE, state TEXT NOT NULL, body TEXT NOT NULL);
INSERT INTO "jobs" VALUES(1,'0123456789abcdef','first','waiting','{"run":{"id":"0123456789abcdef","created":"2026-12-26T11:11:54.178689Z","task":"Create an invoice \"B-7\" for 5, due 2031-03-04","url":"http://127.0.0.1:42327","state":"waiting","status":"needs_approval","plan":{"steps":["click button \"Create\""],"write":{"method":"POST","url":"http://127.0.0.1:42327/invoices/new","changes":[{"field":"Number","old":null,"new":"B-7"}]},"id":"a1b2c3"},"outcome":{"status":"needs_approval","message":"A write waits.","writes":[{"method":"POST","url":"http://127.0.0.1:42327/invoices/new","changes":[{"field":"Number","old":null,"new":"B-7"}]}]},"steps":[{"text":"click button \"Create\"","url":"http://127.0.0.1:42327/invoices/new","screenshot":false}]},"key":"first","request":"0000000000000000000000000000000000000000000000000000000000000000","events":[{"number":1,"time":"2026-12-26T11:11:54.254808Z","kind":"state","text":"waiting"}],"tasklet":"invoice","values":{"number":"B-7","amount":"5","day":"2031-03-04"},"shown":{"method":"POST","url":"http://127.0.0.1:42327/invoices/new","changes":[{"field":"Number","old":null,"new":"B-7"}]}}');
CREATE TABLE pages (
            origin TEXT, key TEXT, seen REAL NOT NULL, outline TEXT NOT NULL, snapshot BLOB NOT NULL,
            PRIMARY KEY (origin, key));
CREATE TABLE plans (
            tasklet TEXT PRIMARY KEY REFERENCES tasklets ON DELETE CASCADE, arguments TEXT NOT NULL, write TEXT NOT NULL);
CREATE TABLE revisions (
            tasklet TEXT REFERENCES tasklets ON DELETE CASCADE, revision INTEGER, body TEXT NOT NULL,
            PRIMARY KEY (tasklet, revision));
CREATE TABLE screenshots (
            job TEXT REFERENCES jobs (id) ON DELETE CASCADE, step INTEGER, png BLOB NOT NULL, PRIMARY KEY (job, step));
CREATE TABLE tasklets (
            id TEXT PRIMARY KEY, origin TEXT NOT NULL, body TEXT NOT NULL,
            pinned INTEGER NOT NULL, created REAL NOT NULL, used REAL NOT NULL, uses INTEGER NOT NULL DEFAULT 0);
INSERT INTO "tasklets" VALUES('invoice','http://127.0.0.1:42327','{
  "format": 1,
  "id": "invoice",
  "sentence": "Create an invoice \"{number}\" for {amount}, due {day}",
  "url": "http://127.0.0.1:42327",
  "parameters": [
    {
      "name": "number"
    },
    {
      "name": "amount",
      "type": "number"
    },
    {
      "name": "day",
      "type": "date"
    }
  ],
  "stages": [
    {
      "steps": [
        {
          "kind": "click",
          "target": {
            "role": "link",
            "name": "Invoices",
            "href": "/invoices"
          }
        },
        {
          "kind": "click",
          "target": {
            "role": "link",
            "name": "New invoice",
            "href": "/invoices/new"
          }
        },
        {
          "kind": "type",
          "target": {
            "role": "textbox",
            "name": "Number",
            "label": "Number"
          },
          "value": "{number}",
          "sets": true
        },
        {
          "kind": "type",
          "target": {
            "role": "textbox",
            "name": "Amount",
            "label": "Amount"
          },
          "value": "{amount}",
          "sets": true
        },
        {
          "kind": "type",
          "target": {
            "role": "textbox",
            "name": "Due",
            "label": "Due"
          },
          "value": "{day}",
          "sets": true
        },
        {
          "kind": "click",
          "target": {
            "role": "button",
            "name": "Create"
          }
        }
      ],
      "check": {
        "request": {
          "method": "POST",
          "path": "/invoices/new",
          "navigates": true
        }
      }
    }
  ]
}
',0,1.7982835132639732361e+09,1.7982835132639732361e+09,0);
CREATE TABLE terms (
            origin TEXT, term TEXT, tasklet TEXT REFERENCES tasklets ON DELETE CASCADE,
            PRIMARY KEY (origin, term, tasklet)) WITHOUT ROWID;
INSERT INTO "terms" VALUES('http://127.0.0.1:42327','amount','invoice');
INSERT INTO "terms" VALUES('http://127.0.0.1:42327','creat','invoice');
INSERT INTO "terms" VALUES('http://127.0.0.1:42327','creat invoic','invoice');
INSERT INTO "terms" VALUES('http://127.0.0.1:42327','due','invoice');
INSERT INTO "terms" VALUES('http://127.0.0.1:42327','invoic','invoice');
INSERT INTO "terms" VALUES('http://127.0.0.1:42327','invoic due','invoice');
INSERT INTO "terms" VALUES('http://127.0.0.1:42327','new','invoice');
INSERT INTO "terms" VALUES('http://127.0.0.1:42327','new invoic','invoice');
INSERT INTO "terms" VALUES('http://127.0.0.1:42327','number','invoice');
INSERT INTO "terms" VALUES('http://127.0.0.1:42327','synonyms.due','invoice');
INSERT INTO "terms" VALUES('http://127.0.0.1:42327','synonyms.invoice','invoice');
INSERT INTO "terms" VALUES('http://127.0.0.1:42327','synonyms.money','invoice');
INSERT INTO "terms" VALUES('http://127.0.0.1:42327','synonyms.number','invoice');
CREATE TABLE writes (id INTEGER PRIMARY KEY, time REAL NOT NULL, task TEXT NOT NULL, body TEXT NOT NULL);
INSERT INTO "writes" VALUES(1,1.79828351400855112078e+09,'Create an invoice "N-0" for 100, due 2031-03-04','{"method":"POST","url":"http://127.0.0.1:42327/invoices/new","record":"","changes":[{"field":"Number","old":null,"new":"N-0"}],"state":"confirmed"}');
INSERT INTO "writes" VALUES(2,1.79828351413343906399e+09,'Create an invoice "N-1" for 101, due 2031-03-04','{"method":"POST","url":"http://127.0.0.1:42327/invoices/new","record":"","changes":[{"field":"Number","old":null,"new":"N-1"}],"state":"sent"}');
CREATE INDEX tasklets_by_origin ON tasklets (origin, used);
CREATE INDEX terms_by_tasklet ON terms (tasklet);
CREATE INDEX edges_by_link ON edges (origin, link);
CREATE INDEX jobs_by_state ON jobs (state);
COMMIT;
