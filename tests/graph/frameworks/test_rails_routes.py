import pytest

from support.fixtures import places, project, split
from support.frameworks import check_changes, check_keys, routes_of


def drawn(routes, more=""):
    fixture = f"#- config/routes.rb\nRails.application.routes.draw do\n{routes}\nend\n{more}"
    return ", ".join(route.rpartition(" ")[0] for route in routes_of(fixture))


@pytest.mark.parametrize(
    ("routes", "expected"),
    [
        ("resource :bio, except: %i[new edit update]", "DELETE /bio, GET /bio, POST /bio"),
        (
            "namespace(:v1) { resources(:a, only: [], shallow: true) do\n"
            "resources :bs, only: %i[index show], param: :slug\nend }",
            "GET /v1/a/{a_id}/bs, GET /v1/bs/{slug}",
        ),
        (
            "concern(:seen) { get :seen, on: :member }\n"
            "resources :posts, :pages, only: [], concerns: :seen",
            "GET /pages/{id}/seen, GET /posts/{id}/seen",
        ),
        (
            'scope("(:locale)", path_names: {new: "neu"}) { resources :a, only: :new, path: "b" }',
            "GET /b/neu, GET /{locale}/b/neu",
        ),
        (
            '%w[a b].each { |k| match "#{k}/*rest", to: "c#d", via: :all }',
            "ANY /a/{rest}, ANY /b/{rest}",
        ),
    ],
)
def test_the_routing_language(routes, expected):
    assert drawn(routes) == expected


def test_drawn_files_and_engines_are_read_where_they_are_mounted():
    more = (
        "#- config/routes/admin.rb\nget 'jobs', to: 'jobs#index'\n"
        "#- blog/config/routes.rb\nBlog::Engine.routes.draw do\nget 'feed', to: 'a#b'\nend\n"
    )
    routes = "namespace(:admin) { draw :admin }\nmount Blog::Engine => '/news'"
    assert drawn(routes, more) == "GET /admin/jobs, GET /news/feed"


ORDERS = "app/controllers/orders_controller.rb:OrdersController"
ADMIN = "app/controllers/admin/orders_controller.rb:Admin.OrdersController"
SHOP = f"""
    #- config/routes.rb
    Rails.application.routes.draw do
      resources :orders, only: %i[index show destroy] do
        post :pay, on: :member
      end
      get "help" => "orders#help", :as => :manual
      namespace :admin do
        resources :orders
      end
    end
    #- app/controllers/orders_controller.rb
    class OrdersController < ApplicationController
      def index; end
      def show; end
      def destroy
        redirect_to action: :index             #=> {ORDERS}.index
      end
      def pay
        @order = Order.new
        redirect_to @order                     #=> {ORDERS}.show
        redirect_to [:edit, :admin, order]     #=> ~{ADMIN}.edit
      end
      def help; end
    end
    #- app/controllers/admin/orders_controller.rb
    class Admin::OrdersController < ApplicationController
      def edit; end
    end
    #- app/models/order.rb
    class Order < ApplicationRecord
      def link = manual_url                    #=> ~{ORDERS}.help
    end
    #- app/views/orders/help.html.erb
    <%= link_to "Order", order_path(1) %>
    <%= button_to "Pay", pay_order_url(1) %>
    <%= file.order_path %>
    #- spec/requests/orders_spec.rb
    describe "orders" do
      it "works" do
        delete order_path(1)                   #=> {ORDERS}.destroy
        get "/orders.json"                     #=> {ORDERS}.index
        get manual_url                         #=> {ORDERS}.help
        get edit_admin_order_path(1)           #=> {ADMIN}.edit
        cache.get "/orders"                    #=> nothing
      end
    end
    #- spec/controllers/orders_spec.rb
    describe OrdersController do
      it("pays") do post :pay end               #=> {ORDERS}.pay
    end
"""


def test_helpers_urls_and_names_lead_to_actions():
    check_keys(SHOP)


def test_a_lost_route_or_action_breaks_its_uses():
    check_changes(
        SHOP,
        ("index show destroy => index show", "removed spec/requests/orders_spec.rb:3"),
        (
            "index show destroy => index destroy",
            "removed app/controllers/orders_controller.rb:9 app/views/orders/help.html.erb:1",
        ),
        ("post :pay, on: :member => post :pay", "removed app/views/orders/help.html.erb:2"),
        ('get "help" => get "faq"', ""),
        ('get "help" => get "help(/:page)", to: "orders#help"\npost "help"', ""),
        ("def pay => def settle", "removed config/routes.rb:3 spec/controllers/orders_spec.rb:2"),
        ("def help; end => ", "[has-view] config/routes.rb:5"),
        ("def edit; end => def change; end", "removed config/routes.rb:7"),
        ("def edit; end => ", "[implied-route] config/routes.rb:7"),
    )


def test_a_controller_may_be_deleted_or_inherit_its_actions():
    check_changes(
        """
        #- config/routes.rb
        Rails.application.routes.draw do
          post "login", to: "sessions#create"
          resource(:oauth, only: []) { get ":code", to: "api/oauth#show", as: "" }
        end
        #- app/controllers/sessions_controller.rb
        class SessionsController < Devise::SessionsController
          def create; end
        end
        #- app/controllers/api/oauth_controller.rb
        class Api::OAuthController < ActionController::API
          def show; end
        end
        #- test/oauth_test.rb
        class Api::OAuthControllerTest < ActionController::TestCase
          test("a") { get :show }
          test("b") { oauth_path(1) }
        end
        """,
        ("def create; end => ", "[library-action] config/routes.rb:2"),
        (
            {"app/controllers/api/oauth_controller.rb": None},
            "removed config/routes.rb:3 test/oauth_test.rb:2",
        ),
        (', as: "" => , as: nil', "removed test/oauth_test.rb:3"),
    )


def test_the_callers_of_a_route_are_also_those_of_its_helper():
    with project(split(SHOP)[0]) as graph:
        assert places(graph.callers("DELETE /orders/1").callers) == [
            "spec/requests/orders_spec.rb:3"
        ]
