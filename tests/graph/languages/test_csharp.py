from support.fixtures import check, places, project


def test_namespaces_and_each_kind_of_using():
    check("""
        //- App/App.csproj
        <Project><ItemGroup><Using Include="Shop.Mail" /></ItemGroup></Project>
        //- App/Lib.cs
        namespace Shop.Tax { public class Rates { public static void Of() {} } }
        namespace Shop.Post { public class Rates { public static void Flat() {} } }
        //- App/More.cs
        namespace Shop { class Money { public static void Round() {} } }
        namespace Shop.Mail { class Letter { public static void Send() {} } }
        namespace Shop.Bank { class Card { public static void Swipe() {} } }
        //- App/Usings.cs
        global using Shop.Bank;
        //- App/Till.cs
        using Shop.Tax;
        using Postage = Shop.Post.Rates;
        using static Shop.Post.Rates;
        namespace Shop.Front;
        class Till {
            void Pay() {
                Rates.Of();  //-> App/Lib.cs:Shop.Tax.Rates.Of
                Postage.Flat();  //-> App/Lib.cs:Shop.Post.Rates.Flat
                Flat();  //-> App/Lib.cs:Shop.Post.Rates.Flat
                Post.Rates.Flat();  //-> App/Lib.cs:Shop.Post.Rates.Flat
                global::Shop.Tax.Rates.Of();  //-> App/Lib.cs:Shop.Tax.Rates.Of
                Money.Round();  //-> App/More.cs:Shop.Money.Round
                Card.Swipe();  //-> App/More.cs:Shop.Bank.Card.Swipe
                Letter.Send();  //-> App/More.cs:Shop.Mail.Letter.Send
            }
        }
        //- Other/Other.csproj
        <Project />
        //- Other/Program.cs
        Card.Swipe();  //-> external
        Start();  //-> Other/Program.cs:Start
        void Start() {}
    """)


def test_partial_classes_merge_within_one_project_only():
    check(r"""
        //- A/A.csproj
        <Project />
        //- A/Form.Designer.cs
        partial class Form { public void Init() {} void Only() {} }
        //- B/B.csproj
        <Project />
        //- B/Form.Designer.cs
        partial class Form { public void Init() {} partial void Loaded(); }
        //- B/Form.cs
        partial class Form {
            Form() {
                Init();  //-> B/Form.Designer.cs:Form.Init
                Only();  //-> external
                Loaded();  //-> B/Form.cs:Form.Loaded
            }
            partial void Loaded() {}
        }
        //- C/C.csproj
        <Project><ItemGroup><ProjectReference Include="..\B\B.csproj" /></ItemGroup></Project>
        //- C/Use.cs
        class Use { void Run(Form form) => form.Init(); }  //-> B/Form.Designer.cs:Form.Init
    """)


def test_types_flow_through_properties_extensions_generics_and_await():
    check("""
        //- Model.cs
        class Box { public void Ship() {} }
        class Box<T> { public T Content { get; set; } public void Ship() {} }
        class Item { public void Ship() {} public void Tag() {} }
        record Order(Item First);
        //- Extensions.cs
        namespace Seen { static class Items {
            public static Item Tag(this Item item, string text) => item;
            public static void Tag(this Box box, string text) {}
        } }
        //- Unseen.cs
        namespace Unseen { static class Items { public static void Tag(this Item i, string t) {} } }
        //- Use.cs
        using Seen;
        class Use {
            Item inner;
            Task<Order> Load() => null;
            async void Ship(Box plain, Box<Item> box, Dictionary<string, Item> all, object any) {
                inner.Ship();  //-> Model.cs:3
                plain.Ship();  //-> Model.cs:1
                box.Ship();  //-> Model.cs:2
                box?.Content.Ship();  //-> Model.cs:3
                all["a"].Tag();  //-> Model.cs:3
                inner.Tag("a")  //-> Extensions.cs:2
                    .Ship();  //-> Model.cs:3
                Items.Tag(plain, "a");  //-> Extensions.cs:3
                (await Load()).First.Ship();  //-> Model.cs:3
                all.Values.Where(i => true).Select(i => i.Ship());  //-> Ship=Model.cs:3
                foreach (var pair in all) pair.Value.Ship();  //-> Model.cs:3
                if (any is Item item) item.Ship();  //-> Model.cs:3
                if (all.TryGetValue("a", out var found)) found.Ship();  //-> Model.cs:3
                Action<Item> later = i => i.Ship();  //-> Model.cs:3
                new Box<Item> { Content = inner };  //-> Content=Model.cs:2
            }
        }
    """)


def test_overloads_take_names_defaults_and_params():
    check("""
        //- Log.cs
        class Log {
            void Put(long a) {}
            void Put(object a) {}
            void Put(string a, int width = 0) {}
            void Put(Log a, params int[] rest) {}
            void Put(Log a) {}
            void Use() {
                Put(1);  //-> Log.cs:2
                Put(1.5);  //-> Log.cs:3
                Put(width: 1, a: "a");  //-> Log.cs:4
                Put($"a");  //-> Log.cs:4
                Put(this, 1, 2);  //-> Log.cs:5
                Put(this);  //-> Log.cs:6
            }
        }
    """)


def test_every_branch_of_an_if_directive_that_can_be_read_is():
    fixture = """
        //- Disk.cs
        #if MODERN
        class Disk : IDisposable {
        #else
        class Disk {
        #endif
            void Fast() {}
        #if !MODERN
            void Slow() {}
        #else
            void Write() => Fast();  //-> Disk.cs:Disk.Fast
        #endif
            void Flush() => Write();  //-> Disk.cs:Disk.Write
        }
    """
    check(fixture)


def test_attributes_constructors_implementations_and_via():
    text = """\ufeffinterface IShape { int Area(); }
        class MarkAttribute : System.Attribute {}
        [Mark] class Square : IShape {
            public Square(int side) {}
            public Square() : this(1) {}
            int IShape.Area() => 1;
        }
        class Tile() : Square(2) {
            Square spare = new(3);
            int Run(IShape shape) => shape.Area();
        }
    """
    with project({"a.cs": text.replace("\n", "\r\n")}) as graph:
        assert [s.symbol for s in graph.implementations("IShape").implementations] == [
            "Square",
            "Tile",
        ]
        assert [(u.line, u.via) for u in graph.callers("Square.Area").callers] == [
            (10, "IShape.Area")
        ]
        assert places(graph.callers("a.cs:4").callers) == ["a.cs:5", "a.cs:8", "a.cs:9"]
        marked = graph.callers("MarkAttribute")
        assert [(u.line, u.kind) for u in marked.callers] == [(3, "decorator")]
        assert [s.symbol for s in graph.outline("a.cs").symbols][:2] == ["IShape", "IShape.Area"]


def test_looking_up_a_type_extracts_no_file_that_only_uses_it():
    files = {f"User{n}.cs": f"class User{n} {{ Item item; }}" for n in range(5)}
    files["Item.cs"] = "class /* sold */ Item { public void Ship() {} }"
    files["Shop.cs"] = "class Shop { void Run(Item item) => item.Ship(); }"
    with project(files) as graph:
        assert places(graph.callers("Ship").callers) == ["Shop.cs:1"]
        assert graph.codebase.snapshot.extracted == 2


def test_an_overload_is_chosen_among_those_that_the_caller_can_reach():
    check("""
        //- Bag.cs
        using System.Collections.Generic;
        class Coin {}
        class Bag : ICollection<Coin> {
            public void Add(object any) {}
            void ICollection<Coin>.Add(Coin coin) {}
            public static void Weigh(object any) {}
            static void Weigh(Coin coin) {}
            public static void Count(int number) {}
            public static void Count(double number) {}
            void Inside() { Weigh(new Coin()); } //-> Weigh=Bag.cs:7
        }
        static class Extras {
            public static void Spend(this Coin coin) {}
            public static void Spend<T>(this Coin coin) {}
        }
        //- Till.cs
        using System;
        class Till {
            void Run(Bag bag, Coin coin, double? price) {
                bag.Add(coin); //-> Bag.cs:4
                Bag.Weigh(coin); //-> Bag.cs:6
                Bag.Count(Convert.ToDouble(coin)); //-> Bag.cs:9
                Bag.Count(price.GetValueOrDefault()); //-> Bag.cs:9
                coin.Spend<int>(); //-> Bag.cs:14
            }
        }
    """)


def test_members_of_an_extension_block_take_its_receiver():
    check("""
        //- More.cs
        class Box<T> { public T Get() => default; }
        class A { public void Go() {} }
        class B { public void Go() {} }
        static class More {
            extension<T>(Box<T> box) {
                public T Open(int times) => box.Get();  //-> More.cs:Box.Get
            }
            extension(A a) {
                public B Open(int times) => null;
                public int Size { get { a.Go(); } }     //-> More.cs:A.Go
            }
        }
        //- Use.cs
        class Use {
            void Run(Box<A> box, A a) {
                box.Open(1).Go();  //-> Open=More.cs:6, Go=More.cs:A.Go
                a.Open(1).Go();    //-> Open=More.cs:9, Go=More.cs:B.Go
            }
        }
    """)


def test_overloads_differ_by_nullability_and_by_what_can_be_inferred():
    check("""
        //- A.cs
        class Writer {
          public virtual void Write(int value) {}
          public virtual void Write(int? value) {}
          public void Write(object value) {}
          public T Read<T>(string key) => default;
          public object Read(string key) => null;
        }
        class Text : Writer {
          int? count;
          public override void Write(int value) {}
          void Use(int size, BigInteger big, Type type) {
            Write(size);  //-> A.cs:10
            Write(count);  //-> A.cs:3
            Write(big);  //-> A.cs:4
            Read("a");  //-> A.cs:6
            type.GetMethod("a");  //-> unknown
            Guid.Parse("a");  //-> external
          }
        }
        static class Extras {
          public static int Parse(this IDataReader reader, string text) => 0;
        #if PORTABLE
          public static object GetMethod(this Type type, string name) => null;
        #endif
        }
    """)
