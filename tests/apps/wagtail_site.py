"""Wagtail's admin on a scratch database, with the page in `journal`.

`/seed/TITLE` adds an article, and gives its number.
"""

import sys
import threading
from collections import defaultdict

import django
from django.conf import settings

port, database, password = sys.argv[1:]
DJANGO = [f"django.contrib.{app}" for app in ["auth", "contenttypes", "sessions", "messages", "staticfiles"]]
WAGTAIL = [f"wagtail.{app}" for app in ["users", "documents", "images", "embeds", "search", "admin"]]
APPS = ["journal", *WAGTAIL, "wagtail", "taggit", *DJANGO]
# An editor that is being closed writes too.
WAIT_FOR_LOCKS = {"transaction_mode": "IMMEDIATE", "timeout": 20}


class NoMigrations(defaultdict):
    """The tables are made straight from the models, which is much quicker."""

    def __contains__(self, _):
        return True


settings.configure(
    SECRET_KEY="for tests only",
    ALLOWED_HOSTS=["127.0.0.1"],
    ROOT_URLCONF=__name__,
    STATIC_URL="/static/",
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": database, "OPTIONS": WAIT_FOR_LOCKS}},
    PASSWORD_HASHERS=["django.contrib.auth.hashers.MD5PasswordHasher"],
    INSTALLED_APPS=APPS,
    MIGRATION_MODULES=NoMigrations(lambda: None),
    DEFAULT_AUTO_FIELD="django.db.models.AutoField",
    MIDDLEWARE=[
        "django.contrib.sessions.middleware.SessionMiddleware",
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
    WAGTAIL_SITE_NAME="Journal",
    WAGTAILADMIN_BASE_URL="http://127.0.0.1",
    WAGTAIL_ENABLE_UPDATE_CHECK=False,
    WAGTAIL_GRAVATAR_PROVIDER_URL=None,
    WAGTAILSEARCH_BACKENDS={"default": {"BACKEND": "wagtail.search.backends.database.fallback"}},
)
django.setup()
urlpatterns = []


def serve():
    from django.contrib.auth.models import User
    from django.contrib.staticfiles.handlers import StaticFilesHandler
    from django.core.management import call_command
    from django.core.servers.basehttp import run
    from django.core.wsgi import get_wsgi_application
    from django.http import JsonResponse
    from django.urls import include, path
    from journal.models import Article
    from wagtail.models import Collection, Locale, Page, Site

    call_command("migrate", run_syncdb=True, verbosity=0)
    User.objects.create_superuser("root", password=password)
    Locale.objects.create(language_code="en")
    Collection.add_root(name="Root")
    home = Page.add_root(title="Root", slug="root").add_child(title="Home", slug="home")
    Site.objects.create(hostname="127.0.0.1", root_page=home, is_default_site=True)

    def seed(request, title):
        parent = Page.objects.get(pk=request.GET.get("parent", home.pk))
        article = parent.add_child(instance=Article(title=title, intro="<p>Old words.</p>"))
        return JsonResponse(article.pk, safe=False)

    urlpatterns.append(path("seed/<title>", seed))
    urlpatterns.append(path("admin/", include("wagtail.admin.urls")))
    urlpatterns.append(path("", include("wagtail.urls")))
    site, adding = StaticFilesHandler(get_wsgi_application()), threading.Lock()

    def answer(request, start_response):
        """Wagtail can answer with HTTP 500 when two pages are added below one parent at once."""
        if request["REQUEST_METHOD"] != "POST" or not request["PATH_INFO"].startswith("/admin/pages/add/"):
            return site(request, start_response)
        with adding:
            return site(request, start_response)

    run("127.0.0.1", int(port), answer, threading=True)


serve()
