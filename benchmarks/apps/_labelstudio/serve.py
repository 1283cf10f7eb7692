"""Label Studio's own server, without its feed of tips. Run by the app's Python: serve.py PORT."""

import sys

from label_studio.server import _setup_env

_setup_env()

from core import views  # noqa: E402
from django.core.servers.basehttp import run  # noqa: E402
from django.core.wsgi import get_wsgi_application  # noqa: E402
from django.http import JsonResponse  # noqa: E402
from django.urls import resolve  # noqa: E402

# its own answer where it has no network
views.heidi_tips = lambda request: JsonResponse({}, status=404)
resolve("/")  # load every view before the port opens
run("127.0.0.1", int(sys.argv[1]), get_wsgi_application(), threading=True)
