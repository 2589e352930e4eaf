"""The fields of Django's and SQLAlchemy's models, of dataclasses and of pydantic's models."""

from support.fixtures import check
from support.frameworks import check_changes, check_keys

MODELS = """
    #- shop/models.py
    from django.db import models
    class OrderQuerySet(models.QuerySet):
        def large(self):
            return self.filter(total__gt=9)
    class Customer(models.Model):
        city = models.CharField()
    class Supplier(models.Model):
        city = models.CharField()
        def caption(self): ...
    class Order(models.Model):
        customer = models.ForeignKey("shop.Customer", related_name="orders")
        total = models.IntegerField()
        objects = OrderQuerySet.as_manager()
        def caption(self): ...
"""


def test_django_queries_and_relations_give_records():
    check(
        MODELS
        + """
    #- shop/views.py
    from django.shortcuts import get_object_or_404
    from shop.models import Customer, Order
    Order.objects.filter().large().first().caption()  #-> shop/models.py:Order.caption
    Order.objects.all().large()  #-> shop/models.py:OrderQuerySet.large
    get_object_or_404(Order).customer.city  #-> city=shop/models.py:Customer.city
    for order in Customer.objects.get().orders.all():
        order.caption()  #-> shop/models.py:Order.caption
    """
    )


def test_django_keywords_and_strings_name_fields():
    check_keys(
        MODELS
        + """
    #- shop/views.py
    from django.db.models import Q, Sum
    from rest_framework import serializers
    from shop.models import Customer, Order, Supplier
    Order.objects.exclude(
        customer__city__in=[],  #=> shop/models.py:Order.customer | shop/models.py:Customer.city
    )
    Supplier.objects.values().filter(Q(pk=1) | ~Q(city=""))  #=> shop/models.py:Supplier.city
    Order.objects.aggregate(n=Sum("total"))  #=> shop/models.py:Order.total
    Customer.objects.prefetch_related("orders")  #=> shop/models.py:Order.customer
    Order(customer_id=1)  #=> shop/models.py:Order.customer
    {}.get(total=1)  #=> nothing
    class CustomerAdmin(ModelAdmin):
        list_filter = ["city"]  #=> shop/models.py:Customer.city
    site.register(Customer, CustomerAdmin)
    class OrderSerializer(serializers.ModelSerializer):
        customer = serializers.StringRelatedField()  #=> shop/models.py:Order.customer
        total = serializers.SerializerMethodField()  #=> nothing
        town = serializers.CharField(source="total")  #=> shop/models.py:Order.total
        class Meta:
            model = Order
            fields = ["caption"]  #=> shop/models.py:Order.caption
    """
    )


def test_a_django_field_that_is_still_used():
    check_changes(
        MODELS
        + """
    #- shop/views.py
    from shop.models import Customer, Order
    Order.objects.order_by("-total")
    Customer.objects.get().city
    Customer.objects.get().orders
    def narrow(orders, order: Order):
        return orders.filter(total=1)
    """,
        (
            "total = models.IntegerField() => pass",
            "removed shop/models.py:4 shop/views.py:2; [common-name] shop/views.py:6",
        ),
        (
            "Customer(models.Model):\n    city => Customer(models.Model):\n    x",
            "removed shop/views.py:3",
        ),
        ('related_name="orders" => related_name="sales"', "removed shop/views.py:4"),
        ("Supplier(models.Model):\n    city => Supplier(models.Model):\n    x", ""),
        (
            "total = models.IntegerField() => pass",
            ".order_by => .annotate(total=1).order_by",
            "[annotated] shop/models.py:4 shop/views.py:2; [common-name] shop/views.py:6",
        ),
    )


def test_sqlalchemy_attributes():
    check_changes(
        """
        #- models.py
        from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column, relationship
        class Base(DeclarativeBase): ...
        class User(Base):
            email: Mapped[str] = mapped_column()
            posts: Mapped[list["Post"]] = relationship(back_populates="author")
        class Post(Base):
            title = mapped_column()
            author = relationship("User", back_populates="posts")
        #- run.py
        from sqlalchemy import select
        from models import Post, User
        def run(session):
            session.query(User).filter_by(email="")
            User(email="")
            session.scalars(select(User)).first().posts[0].title
            session.query(Post).join(User).filter_by(title="")
            User.email
            session.anything.email = ""
        """,
        ("email: Mapped => mail: Mapped", "removed run.py:4 run.py:5 run.py:8"),
        ("title = mapped_column() => pass", "removed run.py:6; [common-name] run.py:7"),
        ("author = relationship => writer = relationship", "removed models.py:5"),
    )


def test_a_keyword_that_a_pydantic_model_now_drops():
    check_changes(
        """
        #- lib.py
        from pydantic import BaseModel
        class Contact(BaseModel):
            phone: str = ""
        #- run.py
        from lib import Contact
        Contact(phone="1")
        """,
        ("phone: str => mobile: str", "removed run.py:2"),
        ('phone: str = "" => pass', "[ignored-value] run.py:2"),
    )


def test_what_django_classes_list_and_literal_sql_reads():
    check_changes(
        """
        #- shop/models.py
        from django.db import models
        class Order(models.Model):
            rank = models.IntegerField()
            state = models.CharField(choices=[])
            note = models.CharField()
            class Meta:
                indexes = [models.Index(fields=["rank"])]
        #- shop/use.py
        from django.contrib import admin
        from factory.django import DjangoModelFactory
        from rest_framework import serializers
        from .models import Order
        @admin.register(Order)
        class OrderAdmin(admin.ModelAdmin):
            actions = ["ship"]
            fieldsets = [(None, {"fields": ["note"]})]
            def ship(self, request, orders): ...
        class OrderSerializer(serializers.ModelSerializer):
            age = serializers.SerializerMethodField()
            def get_age(self, order): ...
            class Meta:
                model = Order
        class OrderFactory(DjangoModelFactory):
            rank = 1
            class Meta:
                model = Order
        OrderFactory.create(note="").save()
        Order.objects.get().get_state_display()
        Order.objects.raw("SELECT state FROM shop_order")
        """,
        ("rank = m => place = m", "removed shop/models.py:7 shop/use.py:16"),
        ("note = m => text = m", "removed shop/use.py:8 shop/use.py:19"),
        ("state = m => step = m", "removed shop/use.py:21; removed shop/use.py:20"),
        ("def ship => def send", "removed shop/use.py:7"),
        ("def get_age => def get_years", "removed shop/use.py:11"),
    )


def test_validators_and_foreign_keys():
    check_changes(
        """
        #- lib.py
        from pydantic import BaseModel, field_validator
        from sqlalchemy import Column, ForeignKey
        class Contact(BaseModel):
            phone: str
            @field_validator("phone")
            def check(cls, value): ...
        class User(Base):
            __tablename__ = "users"
            key = Column("uid")
        class Post(Base):
            author = Column(ForeignKey("users.uid"))
        """,
        ("phone: str => mobile: str", "removed lib.py:5"),
        ('Column("uid") => Column()', "removed lib.py:11"),
        ("key = Column => number = Column", ""),
    )


def test_the_user_model_and_the_instance_of_a_form():
    check("""
        #- settings.py
        AUTH_USER_MODEL = "people.Member"
        #- people/models.py
        from django.conf import settings
        from django.contrib.auth import get_user_model
        from django.db import models
        from django.forms import ModelForm
        class Member(models.Model):
            def greet(self): ...
        class Seat(models.Model):
            user = models.ForeignKey(settings.AUTH_USER_MODEL)
            def greet(self): ...
        class SeatForm(ModelForm):
            class Meta:
                model = Seat
            def clean(self):
                self.instance.user.greet()  #-> greet=people/models.py:Member.greet
        User = get_user_model()
        User.objects.get().greet()  #-> greet=people/models.py:Member.greet
    """)


def test_a_relation_to_a_library_s_model_loses_its_related_name():
    check_changes(
        """
        #- shop/models.py
        from django.contrib.auth.models import User
        from django.db import models
        class Profile(models.Model):
            user = models.OneToOneField(User, related_name="profile")
            public = models.BooleanField()
        class Order(models.Model):
            owner = models.ForeignKey(User)
        #- shop/views.py
        from shop.models import Order
        Order.objects.filter(owner__profile__public=True)
        """,
        ('"profile" => "details"', "removed shop/views.py:2"),
        ("public = => shown =", "removed shop/views.py:2"),
    )


def test_a_method_of_an_own_query_class_is_not_taken_for_unused():
    check_changes(
        """
        #- models.py
        from flask_sqlalchemy import BaseQuery, SQLAlchemy
        db = SQLAlchemy()
        class PersonQuery(BaseQuery):
            def by_name(self, name): ...
        class Person(db.Model):
            query_class = PersonQuery
            id = db.Column(db.Integer)
        def find():
            return Person.query.filter_by(id=1).by_name("Ada")
        """,
        ("def by_name => def named", "[unknown-receiver] models.py:9"),
    )
