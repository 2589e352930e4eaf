"""The models of Prisma, Rails, Laravel and Spring Data."""

from support.fixtures import check, project
from support.frameworks import check_changes


def test_prisma_fields_and_models():
    check_changes(
        """
        #- prisma/author.prisma
        model Author {
          name  String
          place Unsupported("point")?
          posts Post[]
        }
        #- prisma/post.prisma
        model Post {
          name   String @map("title")
          draft  Boolean
          author Author @relation(fields: [authorId],
                                  references: [id])
        }
        #- src/feed.ts
        import { db } from "./generated";
        const posts = await db.post.findMany({
          where: { OR: [{ draft: true }, { author: { is: { name: "" } } }] },
        });
        posts.map((post) => post.draft);
        """,
        ("name  String => title String", "removed src/feed.ts:3"),
        ("draft  Boolean => hidden Boolean", "removed src/feed.ts:3 src/feed.ts:5"),
        ("name   String => title  String", ""),
        ("model Post => model Entry", "posts Post[] => posts Entry[]", "removed src/feed.ts:2"),
    )


def test_active_record_columns_associations_and_scopes():
    check_changes(
        """
        #- db/schema.rb
        ActiveRecord::Schema.define(version: 2020_01) do
          create_table "stories" do |t|
            t.string "title"
          end
          create_table "comments" do |t|
            t.text "title"
            t.integer "score"
          end
        end
        #- app/models/story.rb
        class Story < ActiveRecord::Base
          has_many :comments, -> { order(:title) }
          validates :title, presence: true
        end
        #- app/models/comment.rb
        class Comment < ActiveRecord::Base
          scope :good, lambda { where(score: 1) }
        end
        #- config/patch.rb
        module ActiveRecord; class Base; end; end
        #- app/feed.rb
        story = Story.includes(:comments).find(1)
        story.title
        story.comments.good.each { |comment| comment.score }
        """,
        ('t.string "title" => t.string "name"', "removed app/feed.rb:2 app/models/story.rb:3"),
        ('t.text "title" => t.text "name"', ""),
        ({"db/migrate/201901_old.rb": "remove_column :comments, :score"}, ""),
        (
            {"db/migrate/202101_new.rb": "remove_column :comments, :score"},
            "removed app/feed.rb:3 app/models/comment.rb:2",
        ),
        ('table "comments" => table "notes"', "removed app/feed.rb:3 app/models/comment.rb:2"),
        ('"score" => "votes"', "removed app/feed.rb:3 app/models/comment.rb:2"),
        ('"score" => "votes"', "scope :good => alias_attribute :score, :votes\n scope :good", ""),
        ("has_many :comments => has_many :replies", "removed app/feed.rb:1 app/feed.rb:3"),
        ("scope :good, lambda { where(score: 1) } => nil", "removed app/feed.rb:3"),
    )


def test_eloquent_columns_relations_and_scopes():
    migration = """<?php
    use Illuminate\\Support\\Facades\\Schema;
    return new class {
        function up() { Schema::%s('posts', function ($table) { $table->%s; }); }
        function down() { Schema::dropIfExists('posts'); }
    };"""
    files = """
    #- app/Post.php
    <?php
    use Illuminate\\Database\\Eloquent\\Model;
    class Post extends Model {
        function replies(): HasMany { return $this->hasMany(Post::class)->latest(); }
        function scopeRecent($query) { return $query->orderBy('title'); }
    }
    #- app/feed.php
    <?php
    $post = Post::recent()->with('replies')->first();
    foreach ($post->replies as $reply) echo $reply->title;
    Post::query()->scopes('recent');
    #- database/migrations/1_posts.php
    """
    check_changes(
        files + migration % ("create", "string('title')"),
        ("function replies => function answers", "removed app/feed.php:2 app/feed.php:3"),
        ("scopeRecent => scopeNewest", "removed app/feed.php:2 app/feed.php:4"),
        (
            {"database/migrations/2.php": migration % ("table", "renameColumn('title', 'name')")},
            "removed app/Post.php:5 app/feed.php:3",
        ),
    )


def test_spring_data_method_names_and_jpql():
    check_changes(
        """
        #- Owner.java
        class Owner { String lastName; Address address; int age; }
        #- Address.java
        class Address { String zipCode; }
        #- Owners.java
        import org.springframework.data.jpa.repository.*;
        interface Owners extends JpaRepository<Owner, Long> {
          Owner findFirstByLastNameStartingWithOrderByAddressZipCodeDesc(String name);
          @Query("select o from Owner o where o.age > 1")
          Owner findByLastName();
        }
        """,
        ("String lastName => String surname", "removed Owners.java:3"),
        ("Address address => Address home", "removed Owners.java:3"),
        ("int age => int years", "removed Owners.java:4"),
    )


def test_a_jpa_entity_inherits_fields_and_names_columns():
    check_changes(
        """
        #- schema.sql
        CREATE TABLE owners (home_town TEXT, phone TEXT, pets INT);
        #- Person.java
        import jakarta.persistence.*;
        @MappedSuperclass
        class Person {
          @Id
          int id;
          String lastName;
          String getLastName() { return ""; }
        }
        #- Owner.java
        import jakarta.persistence.*;
        @Entity
        @Table(name = "owners")
        class Owner extends Person {
          String homeTown;
          @Column(name = "phone")
          String telephone;
          @Transient
          int pets;
        }
        #- Owners.java
        import org.springframework.data.jpa.repository.JpaRepository;
        interface Owners extends JpaRepository<Owner, Long> {
          Owner findByLastName(String name);
        }
        """,
        ("String lastName => String surname", "removed Owners.java:3"),
        ("home_town => city", "removed Owner.java:5"),
        ("phone TEXT => mobile TEXT", "removed Owner.java:6"),
        (", pets INT => ", ""),
    )


def test_laravels_container_gives_the_class_that_it_is_asked_for():
    check("""
        #- run.php
        <?php
        class Biller { function issue() {} }
        class Other { function issue() {} }
        app(Biller::class)->issue();  //-> issue=run.php:Biller.issue
        app()->make(Other::class)->issue();  //-> issue=run.php:Other.issue
    """)


def test_only_the_name_of_a_collection_is_made_singular():
    check("""
        #- app/models/user.rb
        class User < ActiveRecord::Base
          has_one :settings
          has_many :notes
        end
        #- app/models/settings.rb
        class Settings < ActiveRecord::Base
          def reset; end
        end
        #- app/models/note.rb
        class Note < ActiveRecord::Base
          def reset; end
        end
        #- run.rb
        user = User.first
        user.settings.reset  #-> app/models/settings.rb:Settings.reset
        user.notes.first.reset  #-> app/models/note.rb:Note.reset
    """)


def test_a_method_that_returns_an_anonymous_class_is_no_relation():
    constants = ", ".join(f"STATE_{number} = 1" for number in range(40))
    source = f"""<?php
    class Post extends \\Illuminate\\Database\\Eloquent\\Model {{
        const {constants};
        function author() {{ return new class {{}}; }}
    }}
    echo Post::first()->author;
    """
    with project({"Post.php": source}) as graph:
        assert graph.callers("Post.author").callers == []


def test_a_minified_file_may_be_deleted():
    fixture = """
        #- app/models/post.rb
        class Post < ActiveRecord::Base
          has_many :comments
        end
        #- widget.js
        """
    check_changes(fixture + "start(1);" * 300, ({"widget.js": None}, ""))
