from support.frameworks import check_changes, check_keys, routes_of

BLOG = r"""
    //- composer.json
    {"autoload": {"psr-4": {"App\\": "app/"}}}
    //- bootstrap/app.php
    <?php
    Application::configure()->withRouting(
        web: __DIR__.'/../routes/web.php', api: __DIR__.'/../routes/api.php', apiPrefix: 'v1');
    //- routes/api.php
    <?php
    use Illuminate\Support\Facades\Route;
    Route::apiResource('users.posts', App\PostController::class)
        ->except('store', 'update')->shallow();
    //- routes/web.php
    <?php
    use App\PostController;
    Route::get('/ping/{n?}', fn () => Cache::get('/a', 1));
    Route::prefix('admin')->name('admin.')->group(function () {
        Route::match(['put', 'post'], 'pin', [PostController::class, 'pin'])->name('pin');
        require __DIR__.'/old.php';
    });
    //- routes/old.php
    <?php
    Route::group(['prefix' => 'old', 'namespace' => 'App'], function () {
        Route::get('feed', ['as' => 'feed', 'uses' => 'PostController@feed']);
    });
    //- app/PostController.php
    <?php
    namespace App;
    class PostController {
        public function index() {}
        public function show($request) {
            $request->route('admin.pin');         //=> nothing
            return to_route('admin.feed');        //=> app/PostController.php:PostController.feed
        }
        public function destroy() {}
        public function pin() {}
        public function feed() {}
    }
    //- resources/views/post.blade.php
    <a href="{{ route('posts.show', 1) }}">Open</a>
    //- tests/PostTest.php
    <?php
    class PostTest extends TestCase {
        public function test() {
            $this->actingAs($a)
                ->deleteJson('v1/posts/1');       //=> app/PostController.php:PostController.destroy
            $this->json('PUT', '/admin/pin');     //=> app/PostController.php:PostController.pin
            $this->cache->get('/admin/old/feed');     //=> nothing
        }
    }
"""


def test_groups_resources_and_loaded_files_give_routes():
    assert routes_of(BLOG) == [
        "GET /admin/old/feed PostController.feed",
        "POST /admin/pin PostController.pin",
        "PUT /admin/pin PostController.pin",
        "GET /ping 3",
        "GET /ping/{n} 3",
        "DELETE /v1/posts/{post} PostController.destroy",
        "GET /v1/posts/{post} PostController.show",
        "GET /v1/users/{user}/posts PostController.index",
    ]


def test_names_and_requests_lead_to_actions():
    check_keys(BLOG)


def test_a_lost_name_path_or_action_breaks_its_uses():
    check_changes(
        BLOG,
        ("name('admin.') => name('staff.')", "removed app/PostController.php:7"),
        ("'store', 'update' => 'store', 'show'", "removed resources/views/post.blade.php:1"),
        ("apiPrefix: 'v1' => apiPrefix: 'v2'", "removed tests/PostTest.php:5"),
        (
            "'store', 'update' => 'store', 'update', 'destroy'",
            '{"autoload" => {"require": {"acme/admin": "1"}, "autoload"',
            "[new-dependency] tests/PostTest.php:5",
        ),
        ("function feed() => function rss()", "removed routes/old.php:3"),
        ("function pin() => function fix()", "removed routes/web.php:5"),
    )
