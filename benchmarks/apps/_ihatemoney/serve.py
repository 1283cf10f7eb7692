"""Serve I Hate Money in French, with no mail and no fetch of exchange rates: serve.py DATABASE
PORT.
"""

import sys
from types import SimpleNamespace

from ihatemoney.currency_convertor import CurrencyConverter
from ihatemoney.run import create_app

database, port = sys.argv[1:]
CurrencyConverter.get_rates = lambda self: {"XXX": 1.0, "EUR": 1.0}
settings = SimpleNamespace(
    SQLALCHEMY_DATABASE_URI=f"sqlite:///{database}",
    SECRET_KEY="testbed",
    SESSION_COOKIE_SECURE=False,
    MAIL_SUPPRESS_SEND=True,
    ACTIVATE_DEMO_PROJECT=False,
    ALLOW_PUBLIC_PROJECT_CREATION=False,
    WTF_CSRF_TIME_LIMIT=None,
)
create_app(settings).run("127.0.0.1", int(port))
