from support.fixtures import check
from support.frameworks import check_changes, check_keys

SHOP = """
    #- app/controllers/application_controller.rb
    class ApplicationController < ActionController::Base
      helper_method :current_user
      def current_user; end
      def secret; end
    end
    #- app/controllers/orders_controller.rb
    class OrdersController < ApplicationController
      def show #=> orders/show
        @order = Order.new
      end
      def update
        render :edit #=> orders/edit
      end
    end
    #- app/models/order.rb
    class Order
      def total; end
    end
    class Refund
      def total; end
    end
    #- app/helpers/shop_helper.rb
    module ShopHelper
      def price_tag(amount); amount; end
      def badge; 1; end
      def truncate(text); 2; end
    end
    #- app/views/orders/show.html.erb
    <% # a note %><%= price_tag(1) %> #-> app/helpers/shop_helper.rb:ShopHelper.price_tag
    <%= form_with do |f| %>
      <%= @order.total %> #-> app/models/order.rb:Order.total
      <%= current_user %> #-> app/controllers/application_controller.rb:3
    <% end %><%# badge %>
    <%= secret %> #-> external
    <%= render "line", badge: truncate("") %> #=> orders/_line
    <%= render partial: "menu" %> #=> application/_menu
    #- app/views/orders/_line.html.erb
    <%= badge %> #-> external
    #- app/views/orders/edit.html.haml
    %p Edit
    #- app/views/application/_menu.html.erb
    <nav></nav>
"""


def without(marker):
    return "\n".join(line.partition(marker)[0] for line in SHOP.split("\n"))


def test_a_view_sees_helpers_and_its_controllers_variables():
    check(without("#=>"))


def test_a_component_sees_its_instance_in_a_folder_with_a_dot():
    check("""
        #- shop.web/app/views/orders/show.html.erb
        <%= render CardComponent.new %>
        #- shop.web/app/components/card_component.rb
        class CardComponent < ViewComponent::Base
          def title; end
        end
        #- shop.web/app/components/card_component.html.erb
        <%= title %> #-> shop.web/app/components/card_component.rb:CardComponent.title
    """)


def test_views_are_rendered_by_name_and_by_convention():
    check_keys(without("#->"))


def test_what_a_view_loses():
    show = "app/views/orders/show.html.erb"
    check_changes(
        SHOP,
        ("def price_tag(amount); amount; end => ", f"removed {show}:1"),
        ("price_tag(amount) => price_tag(amount, unit)", f"signature {show}:1"),
        ("helper_method :current_user => ", f"removed {show}:4"),
        ("@order = => @purchase =", f"removed {show}:3"),
        ("@order = Order.new => ", f"[undefined-variable] {show}:3"),
        ("def truncate(text); 2; end => ", f"[rails-helper] {show}:7"),
        ("def badge; 1; end => ", ""),
        ({"app/views/orders/_line.html.erb": None}, f"removed {show}:7"),
        ({show: None}, "removed app/controllers/orders_controller.rb:2"),
    )
