import pytest

from revgraph.graph.queries.implementations import implementations
from revgraph.graph.queries.symbols import one
from revgraph.indexer.manifests.rubygems import parse_gem
from support.fixtures import check, places, project


def test_constants_are_found_lexically_then_in_ancestors_then_at_the_top():
    check("""
        #- top.rb
        class Tax; end
        class Rate; end
        class Base
          class Rate; end
          class Tax; end
        end
        #- shop/tax.rb
        module Shop
          class Tax; end
        end
        #- shop/cart.rb
        module Shop
          class Cart < Base
            Tax.new        #-> Tax=shop/tax.rb:Shop.Tax
            Rate.new       #-> Rate=top.rb:Base.Rate
            ::Tax.new      #-> Tax=top.rb:Tax
            Cart::Rate.new #-> Rate=top.rb:Base.Rate
            Gem::Tax.new   #-> Tax=external
          end
        end
        class Shop::Till
          Tax.new          #-> Tax=top.rb:Tax
          Admin::Page.new  #-> Page=admin/page.rb:Admin.Page
        end
        #- admin/page.rb
        class Admin::Page; end
    """)


def test_reopened_classes_and_mixins_are_searched_in_rubys_order():
    check("""
        #- mixins.rb
        module First; def a; end; def b; end; def c; end; end
        module Second; def a; end; def b; end; end
        module Front
          def own
            super    #-> unknown
          end
        end
        module Tools; def a; end; end
        class Base; def c; end; def own; end; def self.b; end; end
        #- job.rb
        class Job < Base
          include First
          prepend Front
          extend Tools
          def own
            super    #-> mixins.rb:Base.own
          end
          class << self
            def b
              super  #-> mixins.rb:Base.b
              a      #-> mixins.rb:Tools.a
            end
          end
        end
        #- more.rb
        class Job
          include Second
          def run(b)
            a        #-> mixins.rb:Second.a
            b.c      #-> unknown
            c        #-> mixins.rb:First.c
            own      #-> mixins.rb:Front.own
            self.class.b  #-> job.rb:Job.b
          end
        end
    """)


def test_concerns_give_class_methods_and_their_bare_calls_are_only_inferred():
    check("""
        #- app/named.rb
        module Named
          extend ActiveSupport::Concern
          included do
            class_attribute :style
            before_save :tidy, if: :dirty?  #-> tidy=app/named.rb:Named.tidy
          end
          class_methods do
            def by_name; end
          end
          def tidy
            nickname  #-> ~app/user.rb:User.nickname
          end
        end
        module Dated
          module ClassMethods
            def by_date; end
          end
        end
        class Decoy; def self.by_name; end; def by_date; end; def tidy; end; end
        #- app/user.rb
        class User < ActiveRecord::Base
          include Named, Dated
          scope :recent, -> { by_date }  #-> by_date=~app/named.rb:Dated.ClassMethods.by_date
          def nickname
            style                        #-> app/named.rb:Named.style
            [1].each { tidy }            #-> tidy=app/named.rb:Named.tidy
            other.instance_eval { tidy } #-> tidy=~app/named.rb:Named.tidy
          end
        end
        User.recent.by_name  #-> app/named.rb:Named.class_methods.by_name
        User.style           #-> app/named.rb:Named.style
        User.by_date         #-> app/named.rb:Dated.ClassMethods.by_date
    """)


def test_generated_methods_are_definitions_and_carry_types():
    check("""
        #- a.rb
        class Mailer; def deliver; end; end
        class Decoy; def deliver; end; def x; end; end
        Point = Struct.new(:x)
        module Util
          module_function
          def twice; end
        end
        class Shop
          attr_accessor :mailer
          alias post mailer
          delegate :deliver, to: :mailer  #-> deliver=a.rb:Mailer.deliver
          def initialize
            @mailer = Mailer.new
          end
          def run(thing)
            @mailer.deliver               #-> a.rb:Mailer.deliver
            post.deliver                  #-> a.rb:Mailer.deliver
            deliver                       #-> a.rb:Shop.deliver
            self.mailer = nil             #-> a.rb:9
            [mailer].each(&:deliver)      #-> deliver=a.rb:Mailer.deliver
            send(:deliver)                #-> deliver=a.rb:Shop.deliver
            Point.new(1).x                #-> a.rb:Point.x
            Util.twice                    #-> a.rb:Util.twice
            case thing
            when Mailer then thing.deliver  #-> a.rb:Mailer.deliver
            end
            thing.deliver                 #-> unknown
          end
        end
    """)


def test_methods_of_one_object_or_of_a_block_are_not_the_classs():
    check("""
        #- a.rb
        class Site; def build; end; end
        class Decoy; def build; end; end
        class Check
          setup { @site = Site.new }
          test("it") { @site.build }  #-> build=~a.rb:Site.build
          def run(other)
            def other.stop; end
            Class.new { def stop; end }
            stop                      #-> unknown
          end
        end
    """)


def test_projects_share_constants_only_through_dependencies():
    check("""
        #- core/core.gemspec
        Gem::Specification.new { |spec| spec.name = "core" }
        #- core/lib/money.rb
        class Money; def add; end; end
        def helper; end
        #- admin/Gemfile
        source "x"
        #- admin/app/money.rb
        class Money; def add; end; end
        def helper; end
        #- web/Gemfile
        gem "core", path: "../core"
        #- web/run.rb
        require_relative "../core/lib/money"
        Money.new.add  #-> core/lib/money.rb:Money.add
        helper         #-> core/lib/money.rb:helper
    """)


SHOP = """class Payer
  def initialize(limit); end
  def self.build = new(1)
  def self.pay; end
  def pay; end
end
class Card < Payer
  def pay; end
end
Card.new(2)
Payer.build.pay
Payer.pay
"""


@pytest.mark.parametrize("text", [SHOP, "\ufeff" + SHOP.replace("\n", "\r\n")])
def test_queries_reach_initialize_and_overrides(text):
    with project({"a.rb": text}) as graph:
        assert places(graph.callers("Payer#initialize").callers) == ["a.rb:3", "a.rb:10"]
        (use,) = graph.callers("Card#pay").callers
        assert (use.line, use.via) == (11, "Payer.pay")
        heirs = implementations(one(graph.codebase, "Payer"), [graph.codebase])
        assert [heir.name for heir in heirs] == ["Card"]


def test_gem_manifests_are_read_without_being_run():
    saved = b"""\xef\xbb\xbfGem::Specification.new do |s|\r
      s.name = 'shop'\r
      # s.add_dependency "old"\r
      s.add_runtime_dependency("rack", "~> 3.0")\r
      s.require_paths = %w[src ext]\r
    end"""
    assert parse_gem("x.gemspec", saved) == ("shop", {"rack": "~> 3.0"}, ("src", "ext"))
    assert parse_gem("a/till.gemspec", b"\xff(") == ("till", {}, ("lib",))
    assert parse_gem("Gemfile", b"gem 'pg'\n") == ("", {"pg": ""}, ("lib",))


def test_a_method_with_a_version_for_each_branch_leads_to_all():
    check("""
        #- text.rb
        def pad; end
        def pad; end if WIDE
        class Text
          def cut; end
          def cut; end
          if RUBY_VERSION > "3"
            def chop_up; end
          else
            def chop_up; end
          end
        end
        pad              #-> text.rb:1 | text.rb:2
        Text.new.cut     #-> text.rb:5
        Text.new.chop_up #-> text.rb:7 | text.rb:9
    """)


def test_a_receiver_named_after_a_class_is_inferred_to_be_one():
    check("""
        #- shop.rb
        module Shop
          class PriceList
            attr_accessor :currency
            def rate(item); end
            def lstrip; end
            def round_to(digits = 2, price); end
          end
          class Tax
            def rate(item); end
          end
          class Till
            def run(price_list, tax, other, cart)
              price_list.rate(1)      #-> ~shop.rb:Shop.PriceList.rate
              @price_list.currency    #-> ~shop.rb:Shop.PriceList.currency
              other.tax.rate(1)       #-> rate=~shop.rb:Shop.Tax.rate
              tax.rate(1, 2, 3)       #-> unknown
              other.rate(1)           #-> unknown
              other.round_to(1)       #-> ~shop.rb:Shop.PriceList.round_to
              fetch.lstrip            #-> unknown
              cart.rate(1)            #-> unknown
            end
          end
        end
        #- other.rb
        module State
          class Tax
            def rate(item); end
          end
        end
        def levy(tax) = tax.rate(1)   #-> unknown
        #- test/cart_test.rb
        class Cart
          def rate(item); end
        end
    """)


def test_without_an_index_each_way_to_define_a_constant_is_found_and_no_user_is_parsed():
    with project("""
        #- a.rb
        class  Shop::Till; end
        #- b.rb
        LOW,
          HIGH = 1, 2
        #- c.rb
        Shop::RATE ||= 3
        #- user.rb
        puts(Shop::Till.new, LOW == 1, [HIGH])
        #- main.rb
        def run = [Shop::Till, LOW, HIGH, Shop::RATE]
    """) as graph:
        used = graph.dependencies("main.rb:run").dependencies
        assert sorted(use.path for use in used) == ["a.rb", "b.rb", "b.rb", "c.rb"]
        assert "user.rb" not in graph.snapshot.summaries()


def test_a_receiver_is_inferred_from_its_name_and_from_what_is_called_on_it():
    check("""
        #- shop.rb
        class Line
          def total = 0
          def shift = 0
        end
        class Order
          def total = 0
          def ship = 0
          def first_line = Line.new
        end
        module Checks
          def assert_paid = 0
        end
        #- use.rb
        class Use < Minitest::Test
          def run(lines, thing, other)
            last_line = fetch
            last_line.shift  #-> ~shop.rb:Line.shift
            lines[0].total  #-> total=~shop.rb:Line.total
            thing.ship
            thing.total  #-> ~shop.rb:Order.total
            other.total  #-> unknown
            fetch.first_line.total  #-> total=~shop.rb:Line.total
            assert_paid  #-> ~shop.rb:Checks.assert_paid
            first_line  #-> unknown
            Order[1].total  #-> total=~shop.rb:Order.total
          end
          group do
            def helper = 0
            def test_it = helper  #-> use.rb:15
          end
          def peek = Line.new.instance_eval { total }  #-> total=~shop.rb:Line.total
        end
    """)
