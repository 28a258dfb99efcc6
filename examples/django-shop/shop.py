"""A shop with Django's own login, sessions and CSRF check. Its data is shop.db in the current folder.

    python3 shop.py serve PORT [--broken]
    python3 shop.py reset STOCK       empties the sale, and writes the test accounts to users.csv
"""
import sys
import time
from pathlib import Path

import django
from django.conf import settings

settings.configure(
    SECRET_KEY="only-for-this-example",
    ALLOWED_HOSTS=["127.0.0.1", "localhost"],
    ROOT_URLCONF=__name__,
    INSTALLED_APPS=["django.contrib.auth", "django.contrib.contenttypes", "django.contrib.sessions"],
    MIDDLEWARE=[
        "django.contrib.sessions.middleware.SessionMiddleware",
        "django.middleware.csrf.CsrfViewMiddleware",
        "django.contrib.auth.middleware.AuthenticationMiddleware",
    ],
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "shop.db", "OPTIONS": {"timeout": 30}}},
    TEMPLATES=[{"BACKEND": "django.template.backends.django.DjangoTemplates", "DIRS": [Path(__file__).parent]}],
    PASSWORD_HASHERS=["django.contrib.auth.hashers.MD5PasswordHasher"],  # fast, and only fit for test accounts
    DEFAULT_AUTO_FIELD="django.db.models.AutoField",
    LOGIN_URL="/login",
    LOGIN_REDIRECT_URL="/",
)
django.setup()

from django.contrib.auth.decorators import login_required
from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from django.contrib.auth.views import LoginView
from django.core.management import call_command
from django.core.servers import basehttp
from django.core.wsgi import get_wsgi_application
from django.db import IntegrityError, connection, models, transaction
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

ACCOUNTS = 200


class Product(models.Model):
    sku = models.TextField(primary_key=True)
    stock = models.IntegerField()

    class Meta:
        app_label = "shop"


class Order(models.Model):
    user = models.OneToOneField(User, models.CASCADE)
    address = models.TextField()

    class Meta:
        app_label = "shop"


def page(name):
    return login_required(lambda request: render(request, "page.html", {"page": name}))


@login_required
def cart(request):
    if request.method == "GET":
        return render(request, "page.html", {"page": "cart"})
    request.session["sku"] = request.POST["sku"]
    return redirect("/cart")


@require_POST
@login_required
def place(request):
    product = get_object_or_404(Product, sku=request.session.get("sku"))
    if product.stock <= 0:
        return redirect("/cart")
    time.sleep(0.2)  # as a call to a fraud check would take
    row = Product.objects.filter(sku=product.sku)
    try:
        with transaction.atomic():
            if "--broken" in sys.argv:
                row.update(stock=product.stock - 1)  # others may have bought since the stock was read
            elif not row.filter(stock__gt=0).update(stock=models.F("stock") - 1):
                return redirect("/cart")
            order = Order.objects.create(user=request.user, address=request.POST["address"])
    except IntegrityError:  # this buyer has an order already
        return redirect("/account")
    return redirect(f"/orders/{order.id}")


@login_required
def show_order(request, number):
    order = get_object_or_404(Order, id=number, user=request.user)
    return render(request, "page.html", {"page": "order", "order": order})


urlpatterns = [
    path("", page("product")),
    path("login", LoginView.as_view(template_name="page.html", extra_context={"page": "login"})),
    path("account", page("account")),
    path("cart", cart),
    path("checkout", page("checkout")),
    path("place", place),
    path("orders/<int:number>", show_order),
]


def create_tables():
    if Order._meta.db_table in connection.introspection.table_names():
        return
    connection.cursor().execute("PRAGMA journal_mode=WAL")
    call_command("migrate", verbosity=0)
    with connection.schema_editor() as schema:
        schema.create_model(Product)
        schema.create_model(Order)
    User.objects.bulk_create(
        User(id=n, username=f"buyer{n}", password=make_password(f"made-up-{n}")) for n in range(1, ACCOUNTS + 1)
    )


def reset(stock):
    Order.objects.all().delete()
    Product("lamp", stock).save()
    rows = (f"{user.id},{user.username},made-up-{user.id}\n" for user in User.objects.all())
    Path("users.csv").write_text("user_id,username,password\n" + "".join(rows))


if __name__ == "__main__":
    if len(sys.argv) < 3 or sys.argv[1] not in ("serve", "reset"):
        sys.exit(__doc__)
    create_tables()
    if sys.argv[1] == "reset":
        reset(int(sys.argv[2]))
    else:
        basehttp.WSGIServer.request_queue_size = 1024  # the default of 10 drops the connections of a burst
        basehttp.run("127.0.0.1", int(sys.argv[2]), get_wsgi_application(), threading=True)
