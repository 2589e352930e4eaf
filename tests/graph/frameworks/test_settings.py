"""Settings, environment variables, dotted paths and fixtures."""

from support.frameworks import check_changes, check_keys


def test_django_settings():
    check_changes(
        """
        #- site/settings/base.py
        LIMIT = 1
        DEBUG = True
        RETRIES = 3
        MIDDLEWARE = ["app.hooks.Tag"]
        #- site/settings/live.py
        from .base import *
        #- app/hooks.py
        from django.conf import settings
        class Tag: ...
        settings.LIMIT, settings.DEBUG
        getattr(settings, "RETRIES", 1)
        """,
        ("LIMIT = 1 => MOST = 1", "removed app/hooks.py:3"),
        ("LIMIT = 1 => ", "import * => import *\nLIMIT = 2", ""),
        ("DEBUG = True => ", "[library-default] app/hooks.py:3"),
        ("RETRIES = 3 => ", "[has-default] app/hooks.py:4"),
        ("class Tag => class Label", "removed site/settings/base.py:4"),
    )


def test_patches_and_entry_points():
    check_changes(
        """
        #- pyproject.toml
        [project.scripts]
        pay = "shop.pay:main"
        #- shop/pay.py
        import requests
        class Card:
            def charge(self): ...
        def main(): ...
        #- tests/test_pay.py
        from unittest import mock
        from shop.pay import Card
        mock.patch("shop.pay.requests.get")
        mock.patch.object(Card, "charge")
        mock.patch("shop.pay.Card.charge", create=True)
        """,
        ("def main => def run", "removed pyproject.toml:2"),
        ("import requests => import httpx", "removed tests/test_pay.py:3"),
        (
            "def charge => def debit",
            "removed tests/test_pay.py:4; [may-create] tests/test_pay.py:5",
        ),
    )


FIXTURES = """
    #- tests/conftest.py
    import pytest
    @pytest.fixture(name="basket")
    def make_basket(): ...
    @pytest.fixture
    def user(): ...
    @pytest.fixture
    def client(): ...
    #- tests/shop/conftest.py
    import pytest
    @pytest.fixture
    def user(user): ...  #=> tests/conftest.py:user
    #- tests/shop/test_buy.py
    import pytest
    def test_buy(
        basket,  #=> tests/conftest.py:make_basket
        user,  #=> tests/shop/conftest.py:user
        client,
    ): ...
    @pytest.mark.parametrize("basket", [1])
    def test_other(basket): ...  #=> nothing
"""


def test_parameters_name_the_nearest_fixture():
    check_keys(FIXTURES)


def test_a_fixture_that_is_still_asked_for():
    check_changes(
        FIXTURES,
        ('name="basket" => name="cart"', "removed tests/shop/test_buy.py:3"),
        ("def make_basket => def new_basket", ""),
        ("def client => def browser", "[plugin] tests/shop/test_buy.py:5"),
    )


def test_environment_variables_in_several_languages():
    check_keys("""
        #- .env.example
        export HOST="a
        b"
        # PORT=1
        #- a.ts
        const { HOST } = process.env;  //=> HOST
        process.env["PORT"];  //=> PORT
        config.env.HOST;  //=> nothing
        #- b.py
        import os
        os.environ["HOST"]  #=> HOST
        #- c.rb
        ENV["HOST"]  #=> HOST
        ENV.fetch("PORT")  #=> PORT
        #- d.go
        package d
        import "os"
        var host = os.Getenv("HOST")  //=> HOST
        #- e.php
        <?php env('PORT');  //=> PORT
    """)


def test_the_settings_of_spring_and_laravel():
    check_changes(
        """
        #- src/main/resources/application.yml
        shop:
          limit: 1
          name: a
          url: ${shop.limit}
        #- Shop.java
        import org.springframework.beans.factory.annotation.Value;
        class Shop {
          @Value("${shop.limit}") int limit;
          @Value("${shop.name:none}") String name;
        }
        #- config/app.php
        <?php return ['mail' => ['sender' => env('A')]];
        #- run.php
        <?php config('app.mail.sender');
        config()->get('app.mail.sender');
        $app['config']['app.mail.sender'];
        """,
        ("limit: 1 => most: 1", "removed Shop.java:3 src/main/resources/application.yml:4"),
        ("name: a => title: a", "[has-default] Shop.java:4"),
        ("'sender' => 'from'", "removed run.php:1 run.php:2; [written-key] run.php:3"),
    )


def test_an_environment_variable_that_is_renamed_at_one_end():
    check_changes(
        """
        #- .env.example
        MAIL_HOST=a
        #- compose.yml
        command: relay ${MAIL_HOST}
        #- conf.py
        import os
        def setting(name): return os.getenv(name)
        host = setting("MAIL_HOST")
        """,
        ("MAIL_HOST=a => SMTP_HOST=a", "[only-listed] conf.py:3; [written-key] compose.yml:1"),
        ('"MAIL_HOST" => "SMTP_HOST"', "[unknown-provider] conf.py:3"),
    )


def test_the_method_that_gives_a_junit_test_its_arguments():
    check_keys("""
        #- SumTest.java
        import org.junit.jupiter.params.provider.MethodSource;
        class SumTest {
          static void cases() {}
          @MethodSource("cases")  //=> SumTest.java:SumTest.cases
          void adds() {}
        }
    """)


def test_t3_env_has_only_the_variables_that_it_declares():
    check_changes(
        """
        //- env.ts
        import { createEnv } from "@t3-oss/env-nextjs";
        export const env = createEnv({ server: { MAIL_HOST: text } });
        //- mail.ts
        import { env } from "./env";
        connect(env.MAIL_HOST);
        """,
        ("{ MAIL_HOST: => { SMTP_HOST:", "removed mail.ts:2"),
        ("server: { MAIL_HOST: text } => extends: [mail()]", "[from-preset] mail.ts:2"),
    )


def test_a_management_command_is_named_by_its_file():
    command = "class Command: ...\n"
    check_changes(
        """
        #- shop/management/commands/sync_stock.py
        class Command: ...
        #- shop/jobs.py
        from django.core.management import call_command
        call_command("sync_stock")
        #- start.sh
        python manage.py sync_stock
        """,
        (
            {
                "shop/management/commands/sync_stock.py": None,
                "shop/management/commands/refresh.py": command,
            },
            "removed shop/jobs.py:2; [written-key] start.sh:1",
        ),
    )
