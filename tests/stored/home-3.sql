BEGIN TRANSACTION;
CREATE TABLE advice (question TEXT PRIMARY KEY, answer TEXT NOT NULL, time REAL NOT NULL);
CREATE TABLE batch_names (
            tasklet TEXT, name TEXT, batch INTEGER NOT NULL REFERENCES batches ON DELETE CASCADE, PRIMARY KEY (tasklet, name));
CREATE TABLE batch_rows (
            batch INTEGER REFERENCES batches ON DELETE CASCADE, key TEXT, body TEXT NOT NULL,
            PRIMARY KEY (batch, key));
CREATE TABLE batches (id INTEGER PRIMARY KEY, interrupted INTEGER NOT NULL DEFAULT 0);
CREATE TABLE edges (
            origin TEXT, source TEXT, action TEXT, link TEXT, target TEXT NOT NULL, body TEXT NOT NULL,
            seen REAL NOT NULL, failures INTEGER NOT NULL DEFAULT 0, PRIMARY KEY (origin, source, action, link));
CREATE TABLE jobs (
            number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, key TEXT UNIQUE, state TEXT NOT NULL, body TEXT NOT NULL);
CREATE TABLE pages (
            origin TEXT, key TEXT, seen REAL NOT NULL, outline TEXT NOT NULL, snapshot BLOB NOT NULL,
            PRIMARY KEY (origin, key));
CREATE TABLE plans (
            tasklet TEXT PRIMARY KEY REFERENCES tasklets ON DELETE CASCADE, arguments TEXT NOT NULL, write TEXT NOT NULL);
INSERT INTO "plans" VALUES('change-credit-limit-30f718','{"name": "Elm Bakery", "credit_limit": "900"}','{"method":"POST","url":"http://127.0.0.1:33371/customers/7","record":"Elm Bakery","changes":[{"field":"Credit limit","old":"1700","new":"900"}],"state":"held"}');
CREATE TABLE revisions (
            tasklet TEXT REFERENCES tasklets ON DELETE CASCADE, revision INTEGER, body TEXT NOT NULL,
            PRIMARY KEY (tasklet, revision));
CREATE TABLE screenshots (
            job TEXT REFERENCES jobs (id) ON DELETE CASCADE, step INTEGER, png BLOB NOT NULL, PRIMARY KEY (job, step));
CREATE TABLE tasklets (
            id TEXT PRIMARY KEY, origin TEXT NOT NULL, body TEXT NOT NULL,
            pinned INTEGER NOT NULL, created REAL NOT NULL, used REAL NOT NULL, uses INTEGER NOT NULL DEFAULT 0);
INSERT INTO "tasklets" VALUES('change-credit-limit-30f718','http://127.0.0.1:33371','{
  "format": 1,
  "id": "change-credit-limit-30f718",
  "sentence": "Change the credit limit of {name} to {credit_limit}",
  "url": "http://127.0.0.1:33371",
  "parameters": [
    {
      "name": "name",
      "default": "Larch Homes"
    },
    {
      "name": "credit_limit",
      "type": "number",
      "default": "7500",
      "shape": "name"
    }
  ],
  "stages": [
    {
      "steps": [
        {
          "kind": "click",
          "target": {
            "role": "link",
            "name": "Customers",
            "id": "customers",
            "href": "/customers",
            "region": "navigation",
            "path": "/nav1/a1"
          }
        },
        {
          "kind": "type",
          "target": {
            "role": "textbox",
            "name": "Search",
            "label": "Search",
            "field": "q",
            "id": "search",
            "path": "/main1/form1/input1"
          },
          "value": "{name}"
        },
        {
          "kind": "press",
          "target": {
            "role": "textbox",
            "name": "Search",
            "label": "Search",
            "field": "q",
            "id": "search",
            "path": "/main1/form1/input1"
          },
          "value": "Enter"
        },
        {
          "kind": "click",
          "target": {
            "role": "link",
            "says": "{name}",
            "href": "/customers/*",
            "path": "/main/table/tbody/tr/td/a"
          }
        },
        {
          "kind": "type",
          "target": {
            "role": "textbox",
            "name": "Credit limit",
            "label": "Credit limit",
            "field": "credit_limit",
            "id": "credit_limit",
            "path": "/main1/form1/p3/label1/input1"
          },
          "value": "{credit_limit}",
          "sets": true
        },
        {
          "kind": "click",
          "target": {
            "role": "button",
            "name": "Save",
            "id": "save",
            "path": "/main1/form1/button1"
          }
        }
      ],
      "check": {
        "shows": [
          "{name}"
        ],
        "request": {
          "method": "POST",
          "path": "/customers/*",
          "navigates": true
        },
        "result": "edits"
      }
    }
  ]
}
',0,1.7985803807031702995e+09,1.79858040902998900416e+09,1);
INSERT INTO "tasklets" VALUES('delete-customer-4c74c4','http://127.0.0.1:33371','{
  "format": 1,
  "id": "delete-customer-4c74c4",
  "sentence": "Delete the customer {name}",
  "url": "http://127.0.0.1:33371",
  "parameters": [
    {
      "name": "name",
      "default": "Birch Legal",
      "options": [
        "Alder Cycles",
        "Aspen Foods",
        "Birch Legal",
        "Birch Legal Services",
        "Cedar Tools",
        "Dune Travel"
      ]
    }
  ],
  "stages": [
    {
      "steps": [
        {
          "kind": "click",
          "target": {
            "role": "link",
            "name": "Customers",
            "id": "customers",
            "href": "/customers",
            "region": "navigation",
            "path": "/nav1/a1"
          }
        },
        {
          "kind": "click",
          "target": {
            "role": "link",
            "says": "{name}",
            "href": "/customers/*",
            "path": "/main/table/tbody/tr/td/a"
          }
        },
        {
          "kind": "click",
          "target": {
            "role": "button",
            "name": "Delete",
            "id": "delete",
            "path": "/main1/form3/button1"
          }
        }
      ],
      "check": {
        "shows": [
          "{name}"
        ],
        "request": {
          "method": "POST",
          "path": "/customers/*/delete",
          "navigates": true
        },
        "result": "removes"
      }
    }
  ]
}
',0,1.79858038284124875064e+09,1.79858038284840202327e+09,1);
INSERT INTO "tasklets" VALUES('create-invoice-for-c6d729','http://127.0.0.1:33371','{
  "format": 1,
  "id": "create-invoice-for-c6d729",
  "sentence": "Create an invoice \"{number}\" for {customer} for {amount}, due {due}",
  "url": "http://127.0.0.1:33371",
  "parameters": [
    {
      "name": "number",
      "default": "B-7",
      "shape": "quote"
    },
    {
      "name": "customer",
      "default": "Elm Bakery",
      "options": [
        "Alder Cycles",
        "Aspen Foods",
        "Birch Legal",
        "Birch Legal Services",
        "Cedar Tools",
        "Dune Travel",
        "Elm Bakery",
        "Fern Studio",
        "Gorse Motors",
        "Hazel Print",
        "Ivy Clinic",
        "Juniper Books",
        "Kelp Marine",
        "Larch Homes",
        "Maple Dairy",
        "Nettle Farm"
      ]
    },
    {
      "name": "amount",
      "type": "number",
      "default": "1250.50",
      "shape": "name"
    },
    {
      "name": "due",
      "type": "date",
      "default": "2031-03-03",
      "shape": "name"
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
            "id": "invoices",
            "href": "/invoices",
            "region": "navigation",
            "path": "/nav1/a2"
          }
        },
        {
          "kind": "click",
          "target": {
            "role": "link",
            "name": "New invoice",
            "id": "new",
            "href": "/invoices/new",
            "path": "/main1/a1"
          }
        },
        {
          "kind": "type",
          "target": {
            "role": "textbox",
            "name": "Number",
            "label": "Number",
            "field": "number",
            "id": "number",
            "path": "/main1/form1/p1/label1/input1"
          },
          "value": "{number}",
          "sets": true
        },
        {
          "kind": "select",
          "target": {
            "role": "combobox",
            "name": "Customer",
            "label": "Customer",
            "field": "customer",
            "id": "customer",
            "path": "/main1/form1/p2/label1/select1"
          },
          "value": "{customer}",
          "sets": true
        },
        {
          "kind": "type",
          "target": {
            "role": "textbox",
            "name": "Amount",
            "label": "Amount",
            "field": "amount",
            "id": "amount",
            "path": "/main1/form1/p3/label1/input1"
          },
          "value": "{amount}",
          "sets": true
        },
        {
          "kind": "type",
          "target": {
            "role": "textbox",
            "name": "Due",
            "label": "Due",
            "field": "due",
            "id": "due",
            "path": "/main1/form1/p4/label1/input1"
          },
          "value": "{due|%Y-%m-%d}",
          "sets": true
        },
        {
          "kind": "click",
          "target": {
            "role": "button",
            "name": "Create",
            "id": "create",
            "path": "/main1/form1/button1"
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
',0,1.79858038562435817715e+09,1.7985803856271517277e+09,1);
INSERT INTO "tasklets" VALUES('what-phone-number-768234','http://127.0.0.1:33371','{
  "format": 1,
  "id": "what-phone-number-768234",
  "sentence": "What is the phone number of {name}?",
  "url": "http://127.0.0.1:33371",
  "parameters": [
    {
      "name": "name",
      "default": "Maple Dairy"
    }
  ],
  "stages": [
    {
      "steps": [
        {
          "kind": "click",
          "target": {
            "role": "link",
            "name": "Customers",
            "id": "customers",
            "href": "/customers",
            "region": "navigation",
            "path": "/nav1/a1"
          }
        },
        {
          "kind": "type",
          "target": {
            "role": "textbox",
            "name": "Search",
            "label": "Search",
            "field": "q",
            "id": "search",
            "path": "/main1/form1/input1"
          },
          "value": "{name}"
        },
        {
          "kind": "press",
          "target": {
            "role": "textbox",
            "name": "Search",
            "label": "Search",
            "field": "q",
            "id": "search",
            "path": "/main1/form1/input1"
          },
          "value": "Enter"
        }
      ],
      "check": {
        "answer": {
          "kind": "value",
          "label": "Phone",
          "record": [
            "{name}"
          ]
        }
      }
    }
  ]
}
',0,1.79858038788573122027e+09,1.79858038788820552827e+09,1);
INSERT INTO "tasklets" VALUES('how-many-customers-59da78','http://127.0.0.1:33371','{
  "format": 1,
  "id": "how-many-customers-59da78",
  "sentence": "How many customers are in the {region} region?",
  "url": "http://127.0.0.1:33371",
  "parameters": [
    {
      "name": "region",
      "default": "South"
    }
  ],
  "stages": [
    {
      "steps": [
        {
          "kind": "click",
          "target": {
            "role": "link",
            "name": "Customers",
            "id": "customers",
            "href": "/customers",
            "region": "navigation",
            "path": "/nav1/a1"
          }
        }
      ],
      "check": {
        "answer": {
          "kind": "count",
          "record": [
            "{region}"
          ],
          "columns": [
            "Name",
            "Phone",
            "Region"
          ]
        }
      }
    }
  ]
}
',0,1.7985803901380536556e+09,1.7985803901402466297e+09,1);
INSERT INTO "tasklets" VALUES('stop-sending-newsletter-9bac9a','http://127.0.0.1:33371','{
  "format": 1,
  "id": "stop-sending-newsletter-9bac9a",
  "sentence": "Stop sending the newsletter to {name}",
  "wordings": [
    "Stop the newsletter to {name}"
  ],
  "url": "http://127.0.0.1:33371",
  "parameters": [
    {
      "name": "name",
      "default": "Dune Travel",
      "options": [
        "Alder Cycles",
        "Aspen Foods",
        "Birch Legal",
        "Birch Legal Services",
        "Cedar Tools",
        "Dune Travel"
      ]
    }
  ],
  "stages": [
    {
      "steps": [
        {
          "kind": "click",
          "target": {
            "role": "link",
            "name": "Customers",
            "id": "customers",
            "href": "/customers",
            "region": "navigation",
            "path": "/nav1/a1"
          }
        },
        {
          "kind": "click",
          "target": {
            "role": "link",
            "says": "{name}",
            "href": "/customers/*",
            "path": "/main/table/tbody/tr/td/a"
          }
        },
        {
          "kind": "check",
          "target": {
            "role": "checkbox",
            "name": "Newsletter",
            "label": "Newsletter",
            "field": "newsletter",
            "id": "newsletter",
            "path": "/main1/form1/p6/label1/input1"
          },
          "value": "off",
          "sets": true
        },
        {
          "kind": "click",
          "target": {
            "role": "button",
            "name": "Save",
            "id": "save",
            "path": "/main1/form1/button1"
          }
        }
      ],
      "check": {
        "shows": [
          "{name}"
        ],
        "request": {
          "method": "POST",
          "path": "/customers/*",
          "navigates": true
        },
        "result": "edits"
      }
    }
  ]
}
',0,1.79858039374643516542e+09,1.79858039375177717212e+09,1);
INSERT INTO "tasklets" VALUES('add-user-with-55a7ae','http://127.0.0.1:33371','{
  "format": 1,
  "id": "add-user-with-55a7ae",
  "sentence": "Add a user \"{username}\" with the password \"{password}\"",
  "url": "http://127.0.0.1:33371",
  "parameters": [
    {
      "name": "username",
      "default": "kim",
      "shape": "quote"
    },
    {
      "name": "password",
      "type": "secret"
    }
  ],
  "stages": [
    {
      "steps": [
        {
          "kind": "click",
          "target": {
            "role": "link",
            "name": "Users",
            "id": "users",
            "href": "/users",
            "region": "navigation",
            "path": "/nav1/a3"
          }
        },
        {
          "kind": "click",
          "target": {
            "role": "link",
            "name": "New user",
            "id": "new",
            "href": "/users/new",
            "path": "/main1/a1"
          }
        },
        {
          "kind": "type",
          "target": {
            "role": "textbox",
            "name": "Username",
            "label": "Username",
            "field": "username",
            "id": "username",
            "path": "/main1/form1/p1/label1/input1"
          },
          "value": "{username}",
          "sets": true
        },
        {
          "kind": "type",
          "target": {
            "role": "textbox",
            "name": "Password",
            "label": "Password",
            "field": "password",
            "id": "password",
            "path": "/main1/form1/p2/label1/input1"
          },
          "value": "{password}",
          "sets": true
        },
        {
          "kind": "click",
          "target": {
            "role": "button",
            "name": "Create",
            "id": "create",
            "path": "/main1/form1/button1"
          }
        }
      ],
      "check": {
        "request": {
          "method": "POST",
          "path": "/users/new",
          "navigates": true
        }
      }
    }
  ]
}
',0,1.7985803963853724003e+09,1798580396.38898,1);
INSERT INTO "tasklets" VALUES('archive-customer-1a5cf4','http://127.0.0.1:33371','{
  "format": 1,
  "id": "archive-customer-1a5cf4",
  "sentence": "Archive the customer {name}",
  "url": "http://127.0.0.1:33371",
  "parameters": [
    {
      "name": "name",
      "default": "Gorse Motors"
    }
  ],
  "stages": [
    {
      "steps": [
        {
          "kind": "click",
          "target": {
            "role": "link",
            "name": "Customers",
            "id": "customers",
            "href": "/customers",
            "region": "navigation",
            "path": "/nav1/a1"
          }
        },
        {
          "kind": "type",
          "target": {
            "role": "textbox",
            "name": "Search",
            "label": "Search",
            "field": "q",
            "id": "search",
            "path": "/main1/form1/input1"
          },
          "value": "{name}"
        },
        {
          "kind": "press",
          "target": {
            "role": "textbox",
            "name": "Search",
            "label": "Search",
            "field": "q",
            "id": "search",
            "path": "/main1/form1/input1"
          },
          "value": "Enter"
        },
        {
          "kind": "click",
          "target": {
            "role": "link",
            "says": "{name}",
            "href": "/customers/*",
            "path": "/main/table/tbody/tr/td/a"
          }
        },
        {
          "kind": "click",
          "target": {
            "role": "button",
            "name": "Archive",
            "id": "archive",
            "path": "/main1/form2/button1"
          }
        }
      ],
      "check": {
        "shows": [
          "{name}"
        ],
        "request": {
          "method": "POST",
          "path": "/customers/*/archive",
          "navigates": true
        }
      }
    }
  ]
}
',0,1.79858039890881156921e+09,1.79858039891347813599e+09,1);
INSERT INTO "tasklets" VALUES('raise-credit-limit-dfd795','http://127.0.0.1:33371','{
  "format": 1,
  "id": "raise-credit-limit-dfd795",
  "sentence": "Raise the credit limit of {name} by {credit_limit}%",
  "url": "http://127.0.0.1:33371",
  "parameters": [
    {
      "name": "name",
      "default": "Hazel Print"
    },
    {
      "name": "credit_limit",
      "type": "number",
      "default": "10",
      "shape": "name"
    }
  ],
  "stages": [
    {
      "steps": [
        {
          "kind": "click",
          "target": {
            "role": "link",
            "name": "Customers",
            "id": "customers",
            "href": "/customers",
            "region": "navigation",
            "path": "/nav1/a1"
          }
        },
        {
          "kind": "type",
          "target": {
            "role": "textbox",
            "name": "Search",
            "label": "Search",
            "field": "q",
            "id": "search",
            "path": "/main1/form1/input1"
          },
          "value": "{name}"
        },
        {
          "kind": "press",
          "target": {
            "role": "textbox",
            "name": "Search",
            "label": "Search",
            "field": "q",
            "id": "search",
            "path": "/main1/form1/input1"
          },
          "value": "Enter"
        },
        {
          "kind": "click",
          "target": {
            "role": "link",
            "says": "{name}",
            "href": "/customers/*",
            "path": "/main/table/tbody/tr/td/a"
          }
        },
        {
          "kind": "type",
          "target": {
            "role": "textbox",
            "name": "Credit limit",
            "label": "Credit limit",
            "field": "credit_limit",
            "id": "credit_limit",
            "path": "/main1/form1/p3/label1/input1"
          },
          "value": "{credit_limit}%",
          "edit": "raise",
          "sets": true
        },
        {
          "kind": "click",
          "target": {
            "role": "button",
            "name": "Save",
            "id": "save",
            "path": "/main1/form1/button1"
          }
        }
      ],
      "check": {
        "shows": [
          "{name}"
        ],
        "request": {
          "method": "POST",
          "path": "/customers/*",
          "navigates": true
        },
        "result": "edits"
      }
    }
  ]
}
',0,1.79858040160512280469e+09,1.7985804016149339676e+09,1);
INSERT INTO "tasklets" VALUES('which-customer-has-9fc244','http://127.0.0.1:33371','{
  "format": 1,
  "id": "which-customer-has-9fc244",
  "sentence": "Which customer has the highest credit limit?",
  "url": "http://127.0.0.1:33371",
  "stages": [
    {
      "steps": [
        {
          "kind": "click",
          "target": {
            "role": "link",
            "name": "Customers",
            "id": "customers",
            "href": "/customers",
            "region": "navigation",
            "path": "/nav1/a1"
          }
        }
      ],
      "check": {
        "answer": {
          "kind": "list",
          "record": [
            "⁣highest Credit limit⁣"
          ],
          "columns": [
            "Name",
            "Phone",
            "Region"
          ]
        }
      }
    }
  ]
}
',0,1.79858040365615224837e+09,1.79858040367943572998e+09,1);
INSERT INTO "tasklets" VALUES('open-page-80ef55','http://127.0.0.1:33371','{
  "format": 1,
  "id": "open-page-80ef55",
  "pinned": true,
  "sentence": "Open the page of {name}",
  "url": "http://127.0.0.1:33371",
  "parameters": [
    {
      "name": "name",
      "default": "Kelp Marine"
    }
  ],
  "stages": [
    {
      "steps": [
        {
          "kind": "click",
          "target": {
            "role": "link",
            "name": "Customers",
            "id": "customers",
            "href": "/customers",
            "region": "navigation",
            "path": "/nav1/a1"
          }
        },
        {
          "kind": "type",
          "target": {
            "role": "textbox",
            "name": "Search",
            "label": "Search",
            "field": "q",
            "id": "search",
            "path": "/main1/form1/input1"
          },
          "value": "{name}"
        },
        {
          "kind": "press",
          "target": {
            "role": "textbox",
            "name": "Search",
            "label": "Search",
            "field": "q",
            "id": "search",
            "path": "/main1/form1/input1"
          },
          "value": "Enter"
        },
        {
          "kind": "click",
          "target": {
            "role": "link",
            "says": "{name}",
            "href": "/customers/*",
            "path": "/main/table/tbody/tr/td/a"
          }
        }
      ],
      "check": {
        "shows": [
          "{name}"
        ]
      }
    }
  ]
}
',1,1.79858040681351399425e+09,1.79858040682381081581e+09,1);
CREATE TABLE terms (
            origin TEXT, term TEXT, tasklet TEXT REFERENCES tasklets ON DELETE CASCADE,
            PRIMARY KEY (origin, term, tasklet)) WITHOUT ROWID;
INSERT INTO "terms" VALUES('http://127.0.0.1:33371','add','add-user-with-55a7ae');
INSERT INTO "terms" VALUES('http://127.0.0.1:33371','add user','add-user-with-55a7ae');
INSERT INTO "terms" VALUES('http://127.0.0.1:33371','creat','add-user-with-55a7ae');
INSERT INTO "terms" VALUES('http://127.0.0.1:33371','new','add-user-with-55a7ae');
INSERT INTO "terms" VALUES('http://127.0.0.1:33371','new user','add-user-with-55a7ae');
INSERT INTO "terms" VALUES('http://127.0.0.1:33371','password','add-user-with-55a7ae');
INSERT INTO "terms" VALUES('http://127.0.0.1:33371','synonyms.username','add-user-with-55a7ae');
INSERT INTO "terms" VALUES('http://127.0.0.1:33371','user','add-user-with-55a7ae');
INSERT INTO "terms" VALUES('http://127.0.0.1:33371','user password','add-user-with-55a7ae');
INSERT INTO "terms" VALUES('http://127.0.0.1:33371','usernam','add-user-with-55a7ae');
INSERT INTO "terms" VALUES('http://127.0.0.1:33371','archiv','archive-customer-1a5cf4');
INSERT INTO "terms" VALUES('http://127.0.0.1:33371','archiv custom','archive-customer-1a5cf4');
INSERT INTO "terms" VALUES('http://127.0.0.1:33371','custom','archive-customer-1a5cf4');
INSERT INTO "terms" VALUES('http://127.0.0.1:33371','effects.archive','archive-customer-1a5cf4');
INSERT INTO "terms" VALUES('http://127.0.0.1:33371','search','archive-customer-1a5cf4');
INSERT INTO "terms" VALUES('http://127.0.0.1:33371','synonyms.customer','archive-customer-1a5cf4');
INSERT INTO "terms" VALUES('http://127.0.0.1:33371','chang','change-credit-limit-30f718');
INSERT INTO "terms" VALUES('http://127.0.0.1:33371','chang credit','change-credit-limit-30f718');
INSERT INTO "terms" VALUES('http://127.0.0.1:33371','credit','change-credit-limit-30f718');
INSERT INTO "terms" VALUES('http://127.0.0.1:33371','credit limit','change-credit-limit-30f718');
INSERT INTO "terms" VALUES('http://127.0.0.1:33371','custom','change-credit-limit-30f718');
INSERT INTO "terms" VALUES('http://127.0.0.1:33371','limit','change-credit-limit-30f718');
INSERT INTO "terms" VALUES('http://127.0.0.1:33371','save','change-credit-limit-30f718');
INSERT INTO "terms" VALUES('http://127.0.0.1:33371','search','change-credit-limit-30f718');
INSERT INTO "terms" VALUES('http://127.0.0.1:33371','synonyms.customer','change-credit-limit-30f718');
INSERT INTO "terms" VALUES('http://127.0.0.1:33371','synonyms.maximum','change-credit-limit-30f718');
INSERT INTO "terms" VALUES('http://127.0.0.1:33371','amount','create-invoice-for-c6d729');
INSERT INTO "terms" VALUES('http://127.0.0.1:33371','creat','create-invoice-for-c6d729');
INSERT INTO "terms" VALUES('http://127.0.0.1:33371','creat invoic','create-invoice-for-c6d729');
INSERT INTO "terms" VALUES('http://127.0.0.1:33371','custom','create-invoice-for-c6d729');
INSERT INTO "terms" VALUES('http://127.0.0.1:33371','due','create-invoice-for-c6d729');
INSERT INTO "terms" VALUES('http://127.0.0.1:33371','invoic','create-invoice-for-c6d729');
INSERT INTO "terms" VALUES('http://127.0.0.1:33371','invoic due','create-invoice-for-c6d729');
INSERT INTO "terms" VALUES('http://127.0.0.1:33371','new','create-invoice-for-c6d729');
INSERT INTO "terms" VALUES('http://127.0.0.1:33371','new invoic','create-invoice-for-c6d729');
INSERT INTO "terms" VALUES('http://127.0.0.1:33371','number','create-invoice-for-c6d729');
INSERT INTO "terms" VALUES('http://127.0.0.1:33371','synonyms.customer','create-invoice-for-c6d729');
INSERT INTO "terms" VALUES('http://127.0.0.1:33371','synonyms.due','create-invoice-for-c6d729');
INSERT INTO "terms" VALUES('http://127.0.0.1:33371','synonyms.invoice','create-invoice-for-c6d729');
INSERT INTO "terms" VALUES('http://127.0.0.1:33371','synonyms.money','create-invoice-for-c6d729');
INSERT INTO "terms" VALUES('http://127.0.0.1:33371','synonyms.number','create-invoice-for-c6d729');
INSERT INTO "terms" VALUES('http://127.0.0.1:33371','custom','delete-customer-4c74c4');
INSERT INTO "terms" VALUES('http://127.0.0.1:33371','delet','delete-customer-4c74c4');
INSERT INTO "terms" VALUES('http://127.0.0.1:33371','delet custom','delete-customer-4c74c4');
INSERT INTO "terms" VALUES('http://127.0.0.1:33371','effects.delete','delete-customer-4c74c4');
INSERT INTO "terms" VALUES('http://127.0.0.1:33371','synonyms.customer','delete-customer-4c74c4');
INSERT INTO "terms" VALUES('http://127.0.0.1:33371','custom','how-many-customers-59da78');
INSERT INTO "terms" VALUES('http://127.0.0.1:33371','custom region','how-many-customers-59da78');
INSERT INTO "terms" VALUES('http://127.0.0.1:33371','region','how-many-customers-59da78');
INSERT INTO "terms" VALUES('http://127.0.0.1:33371','synonyms.customer','how-many-customers-59da78');
INSERT INTO "terms" VALUES('http://127.0.0.1:33371','custom','open-page-80ef55');
INSERT INTO "terms" VALUES('http://127.0.0.1:33371','open','open-page-80ef55');
INSERT INTO "terms" VALUES('http://127.0.0.1:33371','open page','open-page-80ef55');
INSERT INTO "terms" VALUES('http://127.0.0.1:33371','page','open-page-80ef55');
INSERT INTO "terms" VALUES('http://127.0.0.1:33371','search','open-page-80ef55');
INSERT INTO "terms" VALUES('http://127.0.0.1:33371','synonyms.active','open-page-80ef55');
INSERT INTO "terms" VALUES('http://127.0.0.1:33371','synonyms.customer','open-page-80ef55');
INSERT INTO "terms" VALUES('http://127.0.0.1:33371','credit','raise-credit-limit-dfd795');
INSERT INTO "terms" VALUES('http://127.0.0.1:33371','credit limit','raise-credit-limit-dfd795');
INSERT INTO "terms" VALUES('http://127.0.0.1:33371','custom','raise-credit-limit-dfd795');
INSERT INTO "terms" VALUES('http://127.0.0.1:33371','limit','raise-credit-limit-dfd795');
INSERT INTO "terms" VALUES('http://127.0.0.1:33371','rais','raise-credit-limit-dfd795');
INSERT INTO "terms" VALUES('http://127.0.0.1:33371','rais credit','raise-credit-limit-dfd795');
INSERT INTO "terms" VALUES('http://127.0.0.1:33371','save','raise-credit-limit-dfd795');
INSERT INTO "terms" VALUES('http://127.0.0.1:33371','search','raise-credit-limit-dfd795');
INSERT INTO "terms" VALUES('http://127.0.0.1:33371','synonyms.customer','raise-credit-limit-dfd795');
INSERT INTO "terms" VALUES('http://127.0.0.1:33371','synonyms.maximum','raise-credit-limit-dfd795');
INSERT INTO "terms" VALUES('http://127.0.0.1:33371','custom','stop-sending-newsletter-9bac9a');
INSERT INTO "terms" VALUES('http://127.0.0.1:33371','newslett','stop-sending-newsletter-9bac9a');
INSERT INTO "terms" VALUES('http://127.0.0.1:33371','save','stop-sending-newsletter-9bac9a');
INSERT INTO "terms" VALUES('http://127.0.0.1:33371','send','stop-sending-newsletter-9bac9a');
INSERT INTO "terms" VALUES('http://127.0.0.1:33371','send newslett','stop-sending-newsletter-9bac9a');
INSERT INTO "terms" VALUES('http://127.0.0.1:33371','stop','stop-sending-newsletter-9bac9a');
INSERT INTO "terms" VALUES('http://127.0.0.1:33371','stop newslett','stop-sending-newsletter-9bac9a');
INSERT INTO "terms" VALUES('http://127.0.0.1:33371','stop send','stop-sending-newsletter-9bac9a');
INSERT INTO "terms" VALUES('http://127.0.0.1:33371','synonyms.customer','stop-sending-newsletter-9bac9a');
INSERT INTO "terms" VALUES('http://127.0.0.1:33371','synonyms.newsletter','stop-sending-newsletter-9bac9a');
INSERT INTO "terms" VALUES('http://127.0.0.1:33371','custom','what-phone-number-768234');
INSERT INTO "terms" VALUES('http://127.0.0.1:33371','number','what-phone-number-768234');
INSERT INTO "terms" VALUES('http://127.0.0.1:33371','phone','what-phone-number-768234');
INSERT INTO "terms" VALUES('http://127.0.0.1:33371','phone number','what-phone-number-768234');
INSERT INTO "terms" VALUES('http://127.0.0.1:33371','search','what-phone-number-768234');
INSERT INTO "terms" VALUES('http://127.0.0.1:33371','synonyms.customer','what-phone-number-768234');
INSERT INTO "terms" VALUES('http://127.0.0.1:33371','synonyms.number','what-phone-number-768234');
INSERT INTO "terms" VALUES('http://127.0.0.1:33371','synonyms.phone','what-phone-number-768234');
INSERT INTO "terms" VALUES('http://127.0.0.1:33371','synonyms.quantity','what-phone-number-768234');
INSERT INTO "terms" VALUES('http://127.0.0.1:33371','credit','which-customer-has-9fc244');
INSERT INTO "terms" VALUES('http://127.0.0.1:33371','credit limit','which-customer-has-9fc244');
INSERT INTO "terms" VALUES('http://127.0.0.1:33371','custom','which-customer-has-9fc244');
INSERT INTO "terms" VALUES('http://127.0.0.1:33371','custom highest','which-customer-has-9fc244');
INSERT INTO "terms" VALUES('http://127.0.0.1:33371','highest','which-customer-has-9fc244');
INSERT INTO "terms" VALUES('http://127.0.0.1:33371','highest credit','which-customer-has-9fc244');
INSERT INTO "terms" VALUES('http://127.0.0.1:33371','limit','which-customer-has-9fc244');
INSERT INTO "terms" VALUES('http://127.0.0.1:33371','synonyms.customer','which-customer-has-9fc244');
INSERT INTO "terms" VALUES('http://127.0.0.1:33371','synonyms.maximum','which-customer-has-9fc244');
CREATE TABLE writes (id INTEGER PRIMARY KEY, time REAL NOT NULL, task TEXT NOT NULL, body TEXT NOT NULL);
INSERT INTO "writes" VALUES(1,1.7985803804704015255e+09,'Change the credit limit of Larch Homes to $7,500','{"method":"POST","url":"http://127.0.0.1:33371/customers/14","record":"Larch Homes","changes":[{"field":"Credit limit","old":"2400","new":"7500"}],"state":"confirmed"}');
INSERT INTO "writes" VALUES(2,1.79858038229277753831e+09,'Delete the customer Birch Legal','{"method":"POST","url":"http://127.0.0.1:33371/customers/3/delete","record":"Birch Legal","changes":[{"field":"record","old":"Birch Legal","new":null}],"state":"confirmed"}');
INSERT INTO "writes" VALUES(3,1.79858038535020828239e+09,'Create an invoice "B-7" for Elm Bakery for $1,250.50, due 3 March 2031','{"method":"POST","url":"http://127.0.0.1:33371/invoices/new","record":"","changes":[{"field":"Number","old":null,"new":"B-7"},{"field":"Customer","old":null,"new":"Elm Bakery"},{"field":"Amount","old":null,"new":"1250.50"},{"field":"Due","old":null,"new":"2031-03-03"}],"state":"confirmed"}');
INSERT INTO "writes" VALUES(4,1.79858039311229944224e+09,'Stop sending the newsletter to Dune Travel','{"method":"POST","url":"http://127.0.0.1:33371/customers/6","record":"Dune Travel","changes":[{"field":"Newsletter","old":"on","new":"off"}],"state":"confirmed"}');
INSERT INTO "writes" VALUES(5,1.79858039610414481169e+09,'Add a user "kim" with the password "••••"','{"method":"POST","url":"http://127.0.0.1:33371/users/new","record":"","changes":[{"field":"Username","old":null,"new":"kim"},{"field":"Password","old":null,"new":"••••"}],"state":"confirmed"}');
INSERT INTO "writes" VALUES(6,1.79858039867217683795e+09,'Archive the customer Gorse Motors','{"method":"POST","url":"http://127.0.0.1:33371/customers/9/archive","record":"Gorse Motors","changes":[{"field":"action","old":null,"new":"Archive"}],"state":"confirmed"}');
INSERT INTO "writes" VALUES(7,1.7985804013645889759e+09,'Raise the credit limit of Hazel Print by 10%','{"method":"POST","url":"http://127.0.0.1:33371/customers/10","record":"Hazel Print","changes":[{"field":"Credit limit","old":"2000","new":"2200"}],"state":"confirmed"}');
CREATE INDEX tasklets_by_origin ON tasklets (origin, used);
CREATE INDEX terms_by_tasklet ON terms (tasklet);
CREATE INDEX edges_by_link ON edges (origin, link);
CREATE INDEX jobs_by_state ON jobs (state);
COMMIT;
PRAGMA user_version = 3;
PRAGMA application_id = 1953656676;
