"""The clients of Kafka, NATS, RabbitMQ and Redis, which meet at the name of a topic or a queue."""

from ..bindings.events import TOPIC, outside_listener
from ..bindings.expressions import Expression
from ..bindings.rules import Consumes, Provides, argument, decorated, option
from ..resolve.files import Node

_NATS_GO = "{github.com/nats-io/nats.go,nats}.{Connect,Conn}"
_NATS = "nats.{connect,NatsConnection,NATS}"
_AMQP = "amqplib.connect.createChannel"
_PIKA = "pika.BlockingConnection.channel"
_REDIS = [
    "redis.{Redis,StrictRedis,from_url,createClient,asyncio.Redis}",
    "ioredis",
    "ioredis.Redis",
]
_KAFKA_JAVA = "org.apache.kafka.clients"
_NEST = "@nestjs/microservices"


def _reader(call: Expression) -> Node | None:
    """The function that is passed, or else the one that subscribes, and so reads what arrives."""
    given = [*call.arguments[1:], *call.keywords.values()]
    functions = [n for each in given for n in each.definitions if n.kind in ("function", "method")]
    around = [n for n in (call.owner.outwards() if call.owner else ()) if n.name]
    return next(iter(functions + [n for n in around if n.kind in ("function", "method")]), None)


def _all_arguments(call: Expression) -> list[str]:
    return [text for each in call.arguments for item in each.one_or_many for text in item.texts]


def _topics(call: Expression) -> Expression:
    options = call.argument(0)
    return options.entry("topics") or options.entry("topic")


def _listed(call: Expression) -> list[str]:
    """As in `subscribe(List.of("a", "b"))`."""
    return _all_arguments(call.argument(0)) if call.argument(0).is_call else _all_arguments(call)


def _direct_queue(call: Expression) -> Expression:
    """Only the default exchange takes a routing key for the name of a queue."""
    is_default = call.argument(0, "exchange").text == ""
    return call.argument(1, "routing_key") if is_default else call.absent


def _on_each(clients: list[str], members: str) -> str:
    return " ".join([f"{client}.{members}" for client in clients])


_FIRST = argument(0, "topic", "topics", "subject", "queue", "channel")
_SUBSCRIBES = f"""
    {{kafka.Kafka,aiokafka.AIOKafka,confluent_kafka.}}Consumer.subscribe {_NATS}.subscribe
    {_NATS_GO}.{{Subscribe,QueueSubscribe,SubscribeSync}} {_AMQP}.consume {_PIKA}.basic_consume
    {_on_each(_REDIS, "{pubsub.,}subscribe")}
"""
_PUBLISHES = f"""
    kafka.KafkaProducer.send aiokafka.AIOKafkaProducer.{{send,send_and_wait}}
    confluent_kafka.Producer.produce {_KAFKA_JAVA}.producer.ProducerRecord
    {_NATS}.{{publish,request}} {_NATS_GO}.{{Publish,Request}}
    {_AMQP}.sendToQueue {_on_each(_REDIS, "publish")}
    {_NEST}.Client{{Proxy,Kafka}}.{{emit,send}}
"""

RULES = (
    Provides(TOPIC, _SUBSCRIBES, key=_FIRST, target=_reader),
    Provides(TOPIC, "{kafka.,aiokafka.AIO}KafkaConsumer", key=_all_arguments, target=_reader),
    Provides(TOPIC, "kafkajs.{Kafka.consumer,Consumer}.subscribe", key=_topics, target=_reader),
    Provides(
        TOPIC, f"{_KAFKA_JAVA}.consumer.{{Kafka,}}Consumer.subscribe", key=_listed, target=_reader
    ),
    Provides(TOPIC, f"{_NEST}.{{Event,Message}}Pattern", key=argument(0), target=decorated),
    Consumes(TOPIC, _PUBLISHES, key=_FIRST, exemption=outside_listener),
    Consumes(
        TOPIC,
        "kafkajs.{Kafka.producer,Producer}.send",
        key=option(0, "topic"),
        exemption=outside_listener,
    ),
    Consumes(TOPIC, f"{_PIKA}.basic_publish", key=_direct_queue, exemption=outside_listener),
)
