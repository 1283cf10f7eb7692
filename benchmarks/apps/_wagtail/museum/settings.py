"""Wagtail's project template, less what reaches outside."""

from pathlib import Path

ROOT = Path(__file__).parents[2]
SECRET_KEY = "a-benchmark-site-on-loopback"
ALLOWED_HOSTS = ["127.0.0.1", "localhost"]
ROOT_URLCONF = "museum.urls"
INSTALLED_APPS = [
    "museum",
    *(f"wagtail.contrib.{name}" for name in ("forms", "redirects", "settings")),
    *(
        f"wagtail.{name}"
        for name in (
            "embeds",
            "sites",
            "users",
            "snippets",
            "documents",
            "images",
            "search",
            "admin",
        )
    ),
    "wagtail",
    "modelcluster",
    "taggit",
    "django_filters",
    *(
        f"django.contrib.{name}"
        for name in ("auth", "contenttypes", "sessions", "messages", "staticfiles")
    ),
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "wagtail.contrib.redirects.middleware.RedirectMiddleware",
]
PROCESSORS = [
    "django.template.context_processors.request",
    "django.contrib.auth.context_processors.auth",
    "django.contrib.messages.context_processors.messages",
]
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {"context_processors": PROCESSORS},
    }
]
DATABASES = {
    "default": {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": ROOT / "state/site.db",
        "OPTIONS": {"transaction_mode": "IMMEDIATE", "timeout": 20},
    }
}
DEFAULT_AUTO_FIELD = "django.db.models.AutoField"
LANGUAGE_CODE, TIME_ZONE = "en", "UTC"
STATIC_URL, STATIC_ROOT = "/static/", ROOT / "static"
MEDIA_URL, MEDIA_ROOT = "/media/", ROOT / "state/media"
EMAIL_BACKEND = "django.core.mail.backends.dummy.EmailBackend"

WAGTAIL_SITE_NAME = "Saltmarsh Maritime Museum"
WAGTAILADMIN_BASE_URL = "http://127.0.0.1:8939"
WAGTAIL_ENABLE_UPDATE_CHECK = False
WAGTAIL_GRAVATAR_PROVIDER_URL = None
WAGTAILEMBEDS_FINDERS = []
