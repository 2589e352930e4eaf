<?php
// Write the call table of a PHP project as its own tests run it.
//
// Usage, in the project:
//   CALLS=OUT.tsv php -d xdebug.mode=trace -d auto_prepend_file=PATH/php_calls.php PHPUNIT
// A row names the method that ran, or one that it overrides or implements. Calls that never ran
// have no rows. Constructors are not sites.

namespace PhpCalls;

function relative(string|false $path): ?string
{
    $root = getcwd() . '/';
    return $path && str_starts_with($path, $root) && is_file($path) ? substr($path, strlen($root)) : null;
}

/** The lines of a file on which a name is followed by a parenthesis, as "line name". */
function writtenCalls(string $path): array
{
    static $known = [];
    if (!isset($known[$path])) {
        $all = \PhpToken::tokenize(file_get_contents($path));
        $tokens = array_values(array_filter($all, fn ($token) => !$token->isIgnorable()));
        foreach (array_slice($tokens, 1, -1, true) as $at => $token) {
            if ($tokens[$at + 1]->text === '(' && !$tokens[$at - 1]->is([T_FUNCTION, T_NEW])) {
                $known[$path]["$token->line $token->text"] = true;
            }
        }
    }
    return $known[$path] ??= [];
}

function definitions(string $class, string $name): array
{
    if ($class === '') {
        return function_exists($name) ? [new \ReflectionFunction($name)] : [];
    }
    if (!class_exists($class, false)) {
        return [];
    }
    $types = [$class, ...class_parents($class), ...class_implements($class)];
    $holders = array_filter($types, fn ($type) => method_exists($type, $name));
    return array_map(fn ($type) => new \ReflectionMethod($type, $name), $holders);
}

function write(): void
{
    $trace = new \SplFileObject(xdebug_stop_trace());
    $seen = $rows = [];
    foreach ($trace as $entry) {
        $fields = explode("\t", $entry, 11);
        if (count($fields) > 9 && $fields[2] === '0') {
            $seen["$fields[8]\t$fields[9]\t$fields[5]"] = true;
        }
    }
    foreach (array_keys($seen) as $call) {
        [$file, $line, $callee] = explode("\t", $call);
        [$class, $name] = array_slice(['', ...preg_split('/->|::/', $callee)], -2);
        $word = basename(strtr($name, '\\', '/'));
        $path = relative($file);
        if ($path && $word !== '__construct' && isset(writtenCalls($path)["$line $word"])) {
            foreach (definitions($class, $name) as $found) {
                $home = relative($found->getFileName());
                $rows[] = "$path\t$line\t$word\t" . ($home ? "$home\t{$found->getStartLine()}" : "-\t0") . "\n";
            }
        }
    }
    unlink($trace->getPathname());
    file_put_contents(getenv('CALLS'), array_unique($rows));
}

ini_set('xdebug.use_compression', '0');
ini_set('xdebug.collect_params', '0');
xdebug_start_trace(getenv('CALLS'), XDEBUG_TRACE_COMPUTERIZED);
register_shutdown_function(write(...));
