"""What breaks in Ruby, and which exemption applies to what does not."""

from support.changes import check_table


def test_each_check():
    check_table(
        """
        #- lib/tax.rb
        class Tax
          def rate(region)
            1
          end
        end
        #- lib/cart.rb
        class Cart
          def total
            Tax.new.rate("eu")
          end
        end
        """,
        ("def rate => def levy", "removed lib/cart.rb:3"),
        ("def rate => def method_missing", "[catch-all] lib/cart.rb:3"),
        ("def rate => delegate :rate, to: :inner\n  def levy", ""),
        ("class Tax => class Duty", "removed lib/cart.rb:3"),
        ("def rate => private\n  def rate", "private lib/cart.rb:3"),
        ("(region) => (region, year)", "signature lib/cart.rb:3"),
        ("(region) => (region, year: 1)", ""),
        ("(region) => (**options)", ""),
    )


def test_ruby_under_an_outside_base():
    check_table(
        """
        #- lib/user.rb
        class User < Outside::Record
          def self.active_since(day)
            1
          end
          def label
            @label = full_name unless defined?(@label)
            nickname if respond_to?(:nickname)
            badge
          end
          def full_name; 2; end
          def nickname; 3; end
          def badge; 4; end
        end
        class Admin < User
          def badge; 5; end
        end
        #- lib/report.rb
        User.active_since(1)
        #- lib/rack.rb
        module Rack
          ERRORS = 1
        end
        """,
        ("def full_name => def long_name", "removed lib/user.rb:6"),
        ("def full_name; 2; end => ", "[outside-base] lib/user.rb:6"),
        ("def nickname => def pet_name", "[feature-test] lib/user.rb:7"),
        ("def badge; 4 => def medal; 4", "[subclass] lib/user.rb:8"),
        ("User.active_since => User.active_snice", "undefined lib/report.rb:1"),
        ("User.active_since => User.active_since_day", "undefined lib/report.rb:1"),
        ("User.active_since => User.find_sole_by", ""),
        ("User.active_since(1) => User.active_snice(2)", ""),
        (
            "User.active_since => User.active_snice",
            "def label => scope :active_snice\ndef label",
            "",
        ),
        ({"lib/new.rb": "puts Rack::ERROR\nRack.release\n"}, ""),
    )


def test_ruby_fills_required_parameters_first():
    check_table(
        """
        #- lib/socket.rb
        class Sender
          def send_all(request = 1, count, delay: 0); end
          def run; send_all(1, 5); end
        end
        """,
        ("send_all(1, 5) => send_all(5)", ""),
        ("send_all(1, 5) => send_all(5, delay: 1)", ""),
        ("send_all(1, 5) => send_all()", "signature lib/socket.rb:3"),
    )


def test_ruby_constants_from_elsewhere_and_tests_of_features():
    check_table(
        """
        #- lib/patch.rb
        class ClosedQueueError < StandardError; end
        #- lib/reactor.rb
        require_relative "patch" unless Queue.instance_methods.include? :close
        raise ClosedQueueError
        #- test/helper.rb
        module Skips
          DARWIN = true
          def skip_if; end
        end
        Minitest::Test.include Skips
        class Minitest::Test; end
        #- test/base.rb
        class Base < Minitest::Test
          DARWIN = false
          HOST = 1
          def run; [DARWIN, HOST, skip_if]; end
          include Skips
        end
        """,
        ({"lib/patch.rb": None}, "[built-in] lib/reactor.rb:2; [feature-test] lib/reactor.rb:1"),
        (
            {"lib/patch.rb": None},
            "unless Queue.instance_methods => #",
            "removed lib/reactor.rb:1; [built-in] lib/reactor.rb:2",
        ),
        ("DARWIN = false => ", "  include Skips => ", "[mixed-in] test/base.rb:4"),
        ("  include Skips => ", "Minitest::Test.include Skips => ", "removed test/base.rb:4"),
        ("HOST = 1 => ", "removed test/base.rb:4"),
    )


def test_rails_makes_a_module_of_a_folder():
    form, new = "app/views/line_items/form.rb", "app/views/line_items/new_view.rb"
    files = {
        form: "module LineItems\n  class Form; end\nend\n",
        new: "class LineItems::NewView; end\n",
        "lib/tax.rb": "module Tax\nend\n",
        "lib/tax/rate.rb": "class Tax::Rate; end\n",
    }
    check_table(
        files,
        ({form: None}, f"[folder-module] {new}:1"),
        ({"lib/tax.rb": None}, "removed lib/tax/rate.rb:1"),
    )
