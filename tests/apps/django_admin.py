"""Django's own admin, on a scratch database: `serve` prints its port, `dump` prints its data.

Further arguments name more applications to install, such as `shop`.
"""

import json
import sys
from wsgiref.simple_server import WSGIRequestHandler, make_server

import django
from django.conf import settings

command, database, password, *more_apps = sys.argv[1:]
APPS = ["admin", "auth", "contenttypes", "sessions", "messages", "staticfiles"]
settings.configure(
    SECRET_KEY="for tests only",
    ALLOWED_HOSTS=["127.0.0.1"],
    ROOT_URLCONF=__name__,
    LANGUAGE_CODE="en",
    STATIC_URL="/static/",
    DATABASES={
        "default": {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": database,
            # Otherwise one of two writes that come at once fails, since the database is locked.
            "OPTIONS": {"transaction_mode": "IMMEDIATE"},
        }
    },
    PASSWORD_HASHERS=["django.contrib.auth.hashers.MD5PasswordHasher"],
    INSTALLED_APPS=[f"django.contrib.{app}" for app in APPS] + more_apps,
    DEFAULT_AUTO_FIELD="django.db.models.AutoField",
    MIDDLEWARE=[
        "django.contrib.sessions.middleware.SessionMiddleware",
        "django.middleware.locale.LocaleMiddleware",
        "django.middleware.csrf.CsrfViewMiddleware",
        "django.contrib.auth.middleware.AuthenticationMiddleware",
        "django.contrib.messages.middleware.MessageMiddleware",
    ],
    TEMPLATES=[
        {
            "BACKEND": "django.template.backends.django.DjangoTemplates",
            "APP_DIRS": True,
            "OPTIONS": {
                "context_processors": [
                    "django.template.context_processors.request",
                    "django.contrib.auth.context_processors.auth",
                    "django.contrib.messages.context_processors.messages",
                ]
            },
        }
    ],
)
django.setup()
urlpatterns = []


class Quiet(WSGIRequestHandler):
    def log_message(self, *_):
        pass


def serve():
    from socketserver import ThreadingMixIn
    from wsgiref.simple_server import WSGIServer

    from django.conf.urls.i18n import i18n_patterns
    from django.contrib import admin
    from django.contrib.auth.models import User
    from django.contrib.staticfiles.handlers import StaticFilesHandler
    from django.core.management import call_command
    from django.core.wsgi import get_wsgi_application
    from django.urls import path

    class Server(ThreadingMixIn, WSGIServer):
        daemon_threads = True
        request_queue_size = 64

    urlpatterns.extend(i18n_patterns(path("admin/", admin.site.urls), prefix_default_language=False))
    call_command("migrate", run_syncdb=True, verbosity=0)
    User.objects.create_superuser("root", password=password)
    for name in ["old-account", "older-account"]:
        User.objects.create_user(name)
    server = make_server("127.0.0.1", 0, StaticFilesHandler(get_wsgi_application()), Server, Quiet)
    print(server.server_port, flush=True)
    server.serve_forever()


def dump():
    from django.contrib.auth.models import User

    users = {
        user.username: {
            "email": user.email,
            "name": user.get_full_name(),
            "staff": user.is_staff,
            "password": user.check_password(password),
            "groups": {group.name: [item.codename for item in group.permissions.all()] for group in user.groups.all()},
        }
        for user in User.objects.all()
    }
    print(json.dumps(users))


{"serve": serve, "dump": dump}[command]()
