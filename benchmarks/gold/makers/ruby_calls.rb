# Write the call table of a Ruby project as its own tests run it.
#
# Usage, in the project: CALLS=OUT.tsv ruby -Ilib -Itest -r PATH/ruby_calls.rb TEST_SCRIPT
# A row names the method that ran, or one that it overrides. Calls that never ran have no rows.
# `new`, `super` and operators are not sites.

require "prism"

module RubyCalls
  ROOT = "#{Dir.pwd}/"
  NAME = /\A[a-zA-Z_]\w*[?!=]?\z/

  def self.relative(path)
    path = File.expand_path(path || "/")
    path.delete_prefix(ROOT) if path.start_with?(ROOT) && File.file?(path)
  end

  # The lines of a file on which each name is called.
  def self.written_calls(path)
    nodes = [Prism.parse_file(path).value]
    nodes.each { |node| nodes.concat(node.compact_child_nodes) }
    calls = nodes.grep(Prism::CallNode).select { |call| call.message_loc && call.name != :new }
    calls.map { |call| [call.message_loc.start_line, call.name] }.select { _2.match?(NAME) }.to_set
  end

  # Where the method and those that it overrides are defined, for each class that received it.
  def self.definitions(receiver, name)
    owners = receiver.ancestors.select do |owner|
      owner.method_defined?(name, false) || owner.private_method_defined?(name, false)
    end
    places = owners.map { |owner| owner.instance_method(name).source_location || [] }
    places.map { |path, line| (own = relative(path)) ? [own, line] : ["-", 0] }.uniq
  end

  def self.write(seen)
    written = Hash.new { |known, path| known[path] = written_calls(path) }
    rows = seen.flat_map do |path, line, name, receiver|
      next [] unless (own = relative(path)) && written[own].include?([line, name])

      definitions(receiver, name).map { |target| [own, line, name, *target].join("\t") }
    end
    File.write(ENV.fetch("CALLS"), rows.uniq.map { "#{_1}\n" }.join)
  end

  CLASS = Kernel.instance_method(:class)
  seen = Set.new
  trace = TracePoint.new(:call, :c_call) do |event|
    place = event.event == :call ? caller_locations(2, 1)&.first : event
    next if place&.path.nil? || (place.path.start_with?("/") && !place.path.start_with?(ROOT))

    # A method of one object, or of a module that extends it, is not found through its class.
    receiver = Module === event.self ? event.self.singleton_class : CLASS.bind_call(event.self)
    receiver = event.defined_class unless receiver <= event.defined_class
    seen << [place.path, place.lineno, event.callee_id, receiver]
  end
  process = Process.pid
  at_exit do
    trace.disable
    write(seen) if Process.pid == process
  end
  trace.enable
end
