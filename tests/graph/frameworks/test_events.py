"""Tasks, jobs, events and topics: each sender reaches the code that runs later."""

from support.frameworks import check_changes, check_keys

CELERY = """
    #- src/worker/celery.py
    from celery import Celery
    app = Celery()
    #- src/worker/tasks.py
    from .celery import app
    @app.task(bind=True, name="mail.welcome")
    def greet(self, address, locale="en"): ...
    @app.task
    def sweep(days): ...
    #- src/web.py
    from worker.tasks import app, greet
    app.send_task("mail.welcome", ["a"], kwargs={"locale": 1})  #=> src/worker/tasks.py:greet
    app.send_task("worker.tasks.sweep", args=given)  #=> src/worker/tasks.py:sweep
    greet.delay("a", "de")  #=> src/worker/tasks.py:greet
    other.send_task("mail.welcome")  #=> nothing
    #- src/settings.py
    SCHEDULE = {"a": {"task": "tasks.sweep", "schedule": 9}}  #=> src/worker/tasks.py:sweep
"""


def test_celery():
    check_keys(CELERY)
    check_changes(
        CELERY,
        ('locale="en" => language="en"', "signature src/web.py:2; [passed-as-value] src/web.py:4"),
        (
            ', locale="en" => ',
            "signature src/web.py:2 src/web.py:4; [passed-as-value] src/web.py:4",
        ),
        ("sweep(days) => sweep(days, limit)", ""),
        ('name="mail.welcome" => name="mail.hello"', "removed src/web.py:2"),
        ("def sweep => def clean", "removed src/settings.py:1 src/web.py:3"),
    )


RAILS = """
    #- app/jobs/mail_job.rb
    class MailJob < ApplicationJob
      def perform(id); end
    end
    #- app/jobs/nameless_job.rb
    JOBS << Class.new(ApplicationJob) { def perform; end }
    def runner.perform; end
    #- app/mailers/user_mailer.rb
    class UserMailer < ApplicationMailer
      def welcome(user); end
    end
    #- app/models/order.rb
    class Order
      def ship
        MailJob.set(wait: 1).perform_later(1)  #=> app/jobs/mail_job.rb:MailJob.perform
        MailJob.perform_in(5, 1)  #=> app/jobs/mail_job.rb:MailJob.perform
        UserMailer.welcome(1).deliver_later  #=> app/mailers/user_mailer.rb:UserMailer.welcome
        MailJob.new.perform(1)
      end
    end
"""


def test_rails():
    check_keys(RAILS)
    order = "app/models/order.rb"
    check_changes(
        RAILS,
        ("perform(id) => perform(id, kind)", f"signature {order}:3 {order}:4 {order}:6"),
        ("perform(id) => perform(id, kind = 1)", ""),
        ("def welcome => def greet", f"removed {order}:5"),
    )


EMITTERS = """
    //- bus.js
    import { EventEmitter } from "node:events";
    export const bus = new EventEmitter();
    export const other = new EventEmitter();
    export class Queue extends EventEmitter {
      run() { this.emit("done"); }  //=> listen.js:finish
    }
    //- listen.js
    import { bus, Queue } from "./bus.js";
    function receipt() {}
    function finish() {}
    bus.on("order:paid", receipt);
    new Queue().once("done", finish);
    //- pay.js
    import { bus, other } from "./bus.js";
    bus.emit("order:paid");  //=> listen.js:receipt
    other.emit("order:paid");  //=> nothing
    bus.emit("done");  //=> nothing
"""


def test_emitters():
    check_keys(EMITTERS)
    check_changes(
        EMITTERS,
        ('bus.on("order:paid", receipt); => ', "[unheard] pay.js:2"),
        ('on("order:paid" => on("order:settled"', "removed pay.js:2"),
        ('bus.emit("order:paid") => bus.emit("order:settled")', "removed listen.js:4"),
        ('bus.emit("order:paid"); => ', ""),
    )


def test_events_that_are_known_by_a_class_or_a_variable():
    check_keys("""
        //- Shop.java
        import org.springframework.context.event.EventListener;
        interface Change {}
        record Shipped() implements Change {}
        record Paid() {}
        class Shop {
          @EventListener void shipped(Shipped event) {}
          @EventListener(Change.class)
          void any() {}
          void ship() {
            bus.publishEvent(new Shipped());  //=> Shop.java:Shop.shipped | Shop.java:Shop.any
          }
          void pay() { bus.publishEvent(new Paid()); }  //=> nothing
        }
        #- signals.py
        from django.dispatch import Signal, receiver
        paid, shipped = None, None
        done = Signal()
        @receiver(done)
        def note(sender): ...
        done.send(None)  #=> signals.py:note
        //- app/Jobs/Mail.php
        <?php
        namespace App\\Jobs;
        class Mail { function handle() {} }
        //- app/send.php
        <?php
        use App\\Jobs\\Mail;
        Mail::dispatch(1);  //=> app/Jobs/Mail.php:Mail.handle
        dispatch(new Mail());  //=> app/Jobs/Mail.php:Mail.handle
    """)


def test_topics_join_languages():
    check_keys("""
        //- Orders.java
        import org.springframework.kafka.annotation.KafkaListener;
        import org.springframework.kafka.core.KafkaTemplate;
        class Orders {
          KafkaTemplate<String, String> kafka;
          @KafkaListener(topics = {"orders"})
          void read() {}
          void tell() { kafka.send("mails", "a"); }  //=> mail.py:run
        }
        #- mail.py
        import pika, redis
        from kafka import KafkaConsumer, KafkaProducer
        def run():
            for message in KafkaConsumer("mails"): ...
        KafkaProducer().send("orders", b"")  #=> Orders.java:Orders.read
        redis.Redis().publish("prices", 1)  #=> price.go:update
        //- send.js
        import { Kafka } from "kafkajs";
        import { Queue, Worker } from "bullmq";
        new Kafka().producer().send({ topic: "orders" });  //=> Orders.java:Orders.read
        function paint() {}
        new Worker("paint", paint);
        new Queue("paint").add("car");  //=> send.js:paint
        //- price.go
        package price
        import "github.com/nats-io/nats.go"
        func update(m *nats.Msg) {}
        func main(conn *nats.Conn) { conn.Subscribe("prices", update) }
    """)


def test_socket_io_events_have_a_direction():
    check_keys("""
        //- server.js
        import { Server } from "socket.io";
        function save() {}
        new Server().on("connection", (socket) => {
          socket.on("chat", save);
          socket.to("room").emit("chat", 1);  //=> client.js:show
        });
        //- client.js
        import { io } from "socket.io-client";
        const socket = io();
        function show() {}
        socket.on("chat", show);
        socket.emit("chat", 1);  //=> server.js:save
    """)
