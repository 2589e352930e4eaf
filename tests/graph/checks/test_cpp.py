"""What breaks in C++, and which exemption applies to what does not."""

from support.changes import check_table


def test_each_check():
    check_table(
        """
        //- store.h
        class Store {
         public:
          virtual void Load(int key) = 0;
          int Size(int unit) { return 1; }
        };
        //- main.cc
        #include "store.h"
        class Disk : public Store {
         public:
          void Load(int key) override {}
        };
        int main() {
          Store* store = new Disk();
          return store->Size(1);
        }
        """,
        ("int Size( => int Count(", "removed main.cc:8"),
        ("  int Size( =>  private:\n  int Size(", "private main.cc:8"),
        ("int unit) => int unit, int base)", "signature main.cc:8"),
        ("int unit) => int unit, int base = 2)", ""),
        (
            "  int Size =>   Store(int a, int b) {}\n  int Size",
            "new Disk() => new Store(*old)",
            "[implicit-constructor] main.cc:7",
        ),
        ("= 0; => = 0; virtual void Save() = 0;", "abstract main.cc:7"),
        ("virtual void Load(int key) = 0; => ", "override main.cc:4"),
    )


def test_cpp_base_initialisers_and_system_overloads():
    check_table(
        """
        //- store.h
        struct Root { int size; };
        struct Store : Root { Store(int size) {} };
        int ReadFile(int path);
        //- main.cc
        #include "store.h"
        struct Disk : Store {
          Disk() : Store(1) {}
          void Save() {}
        };
        int main() { return ReadFile(1); }
        """,
        ("int size; => virtual void Save() = 0;", ""),
        ("int size; => virtual void Save() = 0;", "return => new Store(2);", "abstract main.cc:6"),
        ("ReadFile(1) => ::ReadFile(handle, buffer, 1)", "[other-overload] main.cc:6"),
        ("int path => int path, int mode", "signature main.cc:6"),
    )


def test_cpp_names_that_need_no_class():
    check_table(
        """
        //- kind.h
        namespace shop { struct Kind { enum value { Disk }; }; }
        class Tester {};
        //- store.h
        #include "kind.h"
        class Tester;
        class Store {
          friend class ::Tester;
        };
        namespace shop {
        #define SKIP(x) if (x != Kind::Disk) {}
        }
        //- main.cc
        #include "kind.h"
        Tester tester;
        """,
        ("struct Kind => namespace Kind", "[namespace] store.h:7"),
        ("class Tester {}; => ", "removed main.cc:2; [forward-declaration] store.h:2 store.h:4"),
    )
