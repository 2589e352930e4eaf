"""Translation keys."""

from support.frameworks import check_changes, check_keys


def test_hooks_give_a_namespace_or_a_prefix():
    check_keys("""
        #- public/locales/en/shop.json
        {"cart": {"title": "", "items_one": "", "items_other": ""}}
        #- public/locales/en/admin.json
        {"cart": {"title": ""}}
        #- messages/en.json
        {"Home": {"hello": ""}}
        #- page.tsx
        import { useTranslation } from "react-i18next";
        import { useTranslations } from "next-intl";
        function Cart() {
          const { t } = useTranslation("shop");
          t("cart.title");  //=> shop:cart.title
          t("admin:cart.title");  //=> admin:cart.title
        }
        function Home(t2) {
          const t = useTranslations("Home");
          t("hello");  //=> Home.hello
          t2("Home.hello");  //=> nothing
        }
    """)


def test_rails_and_laravel_keys_that_are_still_used():
    check_changes(
        """
        #- config/locales/en.yml
        en:
          posts:
            create:
              done: Saved
          hello: Hello
        #- config/locales/de.yml
        de:
          hello: Hallo
        #- app/controllers/posts_controller.rb
        class PostsController < ApplicationController
          def create
            t(".done")
            I18n.t(:hello)
            t("hello", default: "Hi")
          end
        end
        #- lang/en/shop.php
        <?php return ['cart' => ['empty' => 'Empty']];
        #- run.php
        <?php __('shop.cart.empty');
        """,
        ("done: Saved => saved: Saved", "removed app/controllers/posts_controller.rb:3"),
        (
            "hello: Hello => hi: Hello",
            "removed app/controllers/posts_controller.rb:4; "
            "[has-default] app/controllers/posts_controller.rb:5",
        ),
        ("hello: Hallo => hi: Hallo", ""),
        ("'empty' => 'none'", "removed run.php:1"),
    )


def test_keys_behind_a_wrapper_in_a_template_or_in_plain_text():
    check_changes(
        """
        #- config/locales/en.yml
        en:
          label_new: New
        #- config/locales/en-GB.yml
        en-GB:
          label_new: Novel
        #- menu.rb
        def l(*args) = I18n.t(*args)
        l(:label_new)
        item(caption: :label_new)
        #- src/main/resources/messages.properties
        addOwner=Add
        #- src/main/resources/templates/owner.html
        <a th:text="#{addOwner}">Add</a>
        #- App.java
        class App {}
        """,
        ("label_new: New => label_add: New", "removed menu.rb:2; [written-key] menu.rb:3"),
        ("label_new: Novel => ", ""),
        ("addOwner=Add => newOwner=Add", "removed src/main/resources/templates/owner.html:1"),
    )


def test_trans_and_a_project_s_own_hook():
    check_changes(
        """
        //- locales/en/app.json
        {"cancel": "Cancel"}
        //- i18n.ts
        import { useTranslation as useBase } from "react-i18next";
        export function useTranslation() { return useBase("app"); }
        //- page.tsx
        import { useTranslation } from "./i18n";
        export function Page() {
          const { t } = useTranslation();
          t("cancel");
          const a = <Trans i18nKey="cancel" />;
          const b = <Trans i18nKey="cancel" defaults="Cancel" />;
          const c = <Trans i18nKey="cancel" ns="mail" />;
        }
        """,
        ('{"cancel" => {"stop"', "removed page.tsx:4 page.tsx:5; [has-default] page.tsx:6"),
    )
