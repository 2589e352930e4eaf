from revgraph.graph.parallel import call_edges
from support.fixtures import check, places, project

STORE = """
    //- include/db/store.h
    namespace db {
    class Cursor;
    class LIB_API Store {
     public:
      explicit Store(int size = 1);
      virtual ~Store();
      virtual int Get(int key) const LOCKS_EXCLUDED(mu_) = 0;
      int Put(int key, bool sync = false);
      int Put(const char* key);
      int Size();
     private:
      struct Rep;
      Rep* rep_ GUARDED_BY(mu_);
    };
    }
    //- src/store.cc
    #include "db/store.h"
    namespace db {
    struct Store::Rep { int Flush() { return 0; } };
    Store::Store(int size) : rep_(new Rep) {}  //-> rep_=include/db/store.h:db.Store.rep_
    Store::~Store() = default;
    int Store::Put(int key, bool sync) { return rep_->Flush(); }  //-> src/store.cc:3
    int Store::Put(const char* key) { return Put(1); }  //-> src/store.cc:6
    }
    //- src/size.cc
    #include "db/store.h"
    using namespace db;
    int Store::Size() { return Put("a") + rep_->Flush(); }  //-> Put=src/store.cc:7
    //- src/memory.cc
    #include "db/store.h"
    namespace other { struct Store { int Size() { return 0; } }; }
    class Memory final : public db::Store {
      Memory() : Store(2) {}
      int Get(int key) const override { return 1; }
      int Size() { return 2; }
    };
    int use(db::Store* store) {
      store->Size();         //-> src/size.cc:Store.Size
      return store->Get(1);  //-> include/db/store.h:db.Store.Get
    }
"""


def test_a_class_and_its_members_elsewhere_are_one():
    check(STORE)
    with project(STORE) as graph:
        header = graph.codebase.file("include/db/store.h")
        assert [node.name for node in header.nodes()] == [
            *("db", "Store", "Store", "~Store", "Get", "Put", "Put", "Size", "rep_")
        ]
        assert places(graph.callers("Store::Store").callers) == ["src/memory.cc:4"]
        body = graph.codebase.file("src/store.cc").defined("Put")[0]
        assert [bool(p.flags) for p in body.file.rules.calls.parameters(body)] == [False, True]


def test_only_virtual_members_are_reached_through_a_base():
    with project(STORE) as graph:
        [caller] = graph.callers("Memory::Get").callers
        assert places([caller]) == ["src/memory.cc:10"] and "Store.Get" in str(caller.via)
        assert not graph.callers("Memory::Size").callers
        for base, heir in [("db::Store", "Memory"), ("Store::Get", "Memory.Get")]:
            assert f"'{heir}'" in repr(graph.implementations(base))


def test_namespaces_and_using():
    check("""
        //- a.h
        namespace a::b { void run(); }
        namespace a { inline namespace v1 { inline void go() {} } enum Color { red }; }
        namespace c { using a::go; inline void run() {} }
        //- a.cc
        #include "a.h"
        void a::b::run() { go(); }
        namespace { void hidden() {} }
        //- main.cc
        #include "a.h"
        namespace ab = a::b;
        namespace a { void f(int b) { b::run(); } }  //-> a.cc:a.b.run
        int main() {
          ab::run();  //-> a.cc:a.b.run
          c::go();    //-> a.h:a.go
          hidden();   //-> external
          auto color = a::Color::red;  //-> red=a.h:a.red
          using namespace c;
          run();      //-> a.h:c.run
        }
    """)


def test_overloads_by_count_and_type():
    check("""
        //- a.h
        struct Key { Key(const char*); };
        struct Base {};
        struct Leaf : Base {};
        void put(int);
        void put(const Key&);
        void put(Base*, int depth, bool all = false);
        //- a.cc
        #include "a.h"
        void put(int) {}
        void put(const Key& key) {}
        void put(Base* base, int depth, bool all) {}
        void put(double, double, double) {}
        void use(Leaf* leaf, long n) {
          put(n);        //-> a.cc:2
          put("text");   //-> a.cc:3
          put(leaf, 1);  //-> a.cc:4
          put(1, 2, 3);  //-> a.cc:5
        }
    """)


def test_types_flow_through_templates_pointers_and_containers():
    check("""
        //- a.cc
        #include <memory>
        struct Job { void run(); void reset(); };
        struct Decoy { void run(); void reset(); };
        template <class T> class Box { public: T* open(); };
        template <class T> T* Box<T>::open() { return nullptr; }
        template <class T> T make();
        void each(std::function<void(Job&)> visit);
        void use(std::vector<std::unique_ptr<Job>>& jobs, std::map<int, Job> by_id, Box<Job> box) {
          jobs[0]->reset();  //-> a.cc:Job.reset
          jobs[0].reset();   //-> external
          for (auto& job : jobs) job->run();      //-> a.cc:Job.run
          for (auto& [id, job] : by_id) job.run();  //-> a.cc:Job.run
          by_id.find(1)->second.run();  //-> a.cc:Job.run
          box.open()->run();            //-> open=a.cc:5, run=a.cc:Job.run
          make<Job>().run();            //-> run=a.cc:Job.run
          auto made = std::make_unique<Job>();
          std::move(made)->run();       //-> run=a.cc:Job.run
          each([](auto& job) { job.run(); });  //-> run=a.cc:Job.run
          auto get = [&] { return box.open(); };
          get()->run();                 //-> a.cc:Job.run
          Box<Job> local;
          local.open()->run();          //-> a.cc:Job.run
          if (auto* job = static_cast<Job*>(raw)) job->run();  //-> a.cc:Job.run
        }
    """)


def test_each_way_to_construct_reaches_its_constructor():
    fixture = """
        //- a.cc
        struct Lock { Lock() {}
          Lock(int depth) {} };
        typedef int Count;
        void use(int n) {
          Lock a(1);
          Lock b(n);
          Lock c{2};
          auto d = new Lock(3);
          auto e = std::make_shared<Lock>(4);
          Lock(5).other();
          Lock f;
          Lock* g;
          Count count;
        }
    """
    with project(fixture) as graph:
        assert places(graph.callers("a.cc:2").callers) == [f"a.cc:{n}" for n in range(5, 11)]
        assert "Count" not in {edge.name for edge in call_edges(graph)}
        assert [edge.line for edge in call_edges(graph)] == [*range(5, 12)]


def test_a_test_body_sees_its_fixture():
    check("""
        //- a_test.cc
        int Get();
        class StoreTest : public testing::Test { public: int Get() { return 1; } };
        TEST_F(StoreTest, Get) {
          ASSERT_EQ(1, Get());  //-> Get=a_test.cc:2
        }
        TEST(Plain, Works) { Get(); }  //-> Get=a_test.cc:1
    """)


def test_macros_and_braces_around_constructors():
    check("""
        //- a.cc
        void ready();
        class DB {
          Q_OBJECT
         public slots:
          DB(int a, Options b = {});
          template <class T, ENABLE_IF(!is<T>::value)> LIB_INLINE void open(T) {}
        };
        LIB_INLINE DB::DB(int a, Options b) : size{a}, Other{b} {
          LIB_TRY { ready(); }  //-> a.cc:ready
          open(1);              //-> a.cc:DB.open
        }
        LIB_BEGIN_NAMESPACE
        void hidden() {}
        LIB_END_NAMESPACE
        void use() { lib::hidden(); }  //-> unknown
    """)


def test_classes_that_inherit_from_each_other_end():
    check("""
        //- a.cc
        struct A : B { void f() {} };
        struct B : A { void f() {} };
        void use(A a) { a.f(); }  //-> a.cc:A.f
    """)


def test_constness_and_templates_choose_among_overloads():
    check("""
        //- a.cc
        struct Node {
          const Node* next() const;
          Node* next() { return after; }
          void look() const {
            next();  //-> a.cc:11
            after->next();  //-> a.cc:3
          }
          Node* after;
        };
        void put(bool on) {}
        const Node* Node::next() const { return after; }
        template <class T> void put(T any) {}
        void use(const Node& fixed, Node* open) {
          fixed.next()
            ->next();  //-> a.cc:11
          open->next();  //-> a.cc:3
          put(4);  //-> a.cc:12
          put(open == 0);  //-> a.cc:10
        }
    """)
