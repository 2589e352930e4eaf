from support.frameworks import check_changes, check_keys, routes_of

SITE = r"""
    #- config/urls.py
    from django.urls import include, path, re_path
    from rest_framework.routers import DefaultRouter
    from blog import views
    router = DefaultRouter()
    router.register("tags", views.Tags)
    urlpatterns = [
        path("blog/", include("blog.urls", namespace="news")),
        path("api/", include((router.urls, "api"))),
    ]
    urlpatterns += [re_path(r"^old/(?P<year>\d{4})\.html$", views.post_list)]
    #- blog/urls.py
    from django.contrib.auth.decorators import login_required
    from django.urls import include, path
    from . import views
    app_name = "blog"
    urlpatterns = [
        path("", login_required(views.post_list), name="list"),
        path("<slug:slug>/", include([
            path("", views.Post.as_view(), name="detail"),
            path("like/", views.like),
        ])),
    ]
    #- blog/views.py
    from django.db import models
    from django.views.decorators.http import require_POST
    from django.views.generic import DetailView
    from rest_framework import decorators, viewsets
    class Tag(models.Model): ...
    def post_list(request): ...
    @require_POST
    def like(request, slug): ...
    class Editing:
        def post(self, request, slug): ...
    class Post(Editing, DetailView): ...
    class Tags(viewsets.ReadOnlyModelViewSet):
        queryset = Tag.objects.all()
        lookup_field = "slug"
        @decorators.action(detail=True, methods=["post"])
        def merge_into(self, request): ...
    #- blog/templates/menu.html
    <a href="{% url 'news:list' %}">                     #=> blog/views.py:post_list
    #- blog/tests.py
    from django.test import TestCase
    from django.urls import reverse
    class Base(TestCase): ...
    class Pages(Base):
        def test_pages(self):
            reverse("blog:detail", args=["a"])           #=> blog/views.py:Post
            reverse("news:list")                         #=> blog/views.py:post_list
            reverse("list")                              #=> nothing
            reverse("api:tag-merge-into")                #=> blog/views.py:Tags.merge_into
            self.client.post("/blog/a/")                 #=> blog/views.py:Editing.post
            self.client.get("/blog/a/like/")             #=> nothing
            self.client.get("/api/tags/a/")              #=> blog/views.py:Tags
"""


def test_patterns_are_followed_through_includes_views_and_routers():
    assert routes_of(SITE) == [
        "GET /api/tags/ Tags",
        "GET /api/tags/{slug}/ Tags",
        "POST /api/tags/{slug}/merge_into/ Tags.merge_into",
        "ANY /blog/ post_list",
        "GET /blog/{slug}/ Post",
        "POST /blog/{slug}/ Editing.post",
        "POST /blog/{slug}/like/ like",
        "ANY /old/{year}.html post_list",
    ]


def test_names_have_the_namespaces_of_their_includes():
    check_keys(SITE)


def test_a_name_outlives_its_path():
    check_changes(
        SITE,
        ('name="detail" => name="post"', "removed blog/tests.py:6"),
        ('path("api/" => path("v2/"', "removed blog/tests.py:12"),
        (', namespace="news" => ', "removed blog/templates/menu.html:1 blog/tests.py:7"),
    )


def test_a_namespace_around_a_module_s_patterns_leaves_out_later_ones():
    check_keys(
        """
        #- urls.py
        from django.urls import include, path, reverse
        def home(request): ...
        def login(request): ...
        urlpatterns = [path("", home, name="home")]
        urlpatterns = [path("", include((urlpatterns, "shop")))]
        urlpatterns += [path("login/", login, name="login")]
        reverse("shop:home")   #=> urls.py:home
        reverse("login")       #=> urls.py:login
        reverse("shop:login")  #=> nothing
        """
    )
