// Write a gold call table with the TypeScript compiler API.
// Usage: typescript_calls.cjs ROOT OUTPUT.tsv.gz NODE_MODULES [EXPORT_CONDITION...]
"use strict";
const fs = require("node:fs");
const path = require("node:path");
const zlib = require("node:zlib");

const [root, output, modules] = process.argv.slice(2, 5).map((arg) => path.resolve(arg));
/** @type {typeof import("typescript")} */
const ts = require(path.join(modules, "typescript"));
/** @typedef {import("typescript").Node} Node */
const OUTSIDE = "-\t0";
const UNKNOWN = "?\t0";

const options = {
  allowJs: true,
  checkJs: true,
  strict: true,
  noEmit: true,
  esModuleInterop: true,
  maxNodeModuleJsDepth: 0,
  jsx: ts.JsxEmit.Preserve,
  target: ts.ScriptTarget.ESNext,
  module: ts.ModuleKind.Preserve,
  moduleResolution: ts.ModuleResolutionKind.Bundler,
  customConditions: process.argv.slice(5),
  typeRoots: [path.join(modules, "@types")],
  types: ["node", "jest"],
};
const host = ts.createCompilerHost(options);
const cache = ts.createModuleResolutionCache(root, (name) => name, options);
// A bare import that the repo cannot satisfy is looked up in NODE_MODULES.
host.resolveModuleNameLiterals = (literals, from) =>
  literals.map(({ text }) => {
    const own = ts.resolveModuleName(text, from, options, host, cache);
    if (own.resolvedModule || text.startsWith(".")) return own;
    return ts.resolveModuleName(text, path.join(modules, "..", "x.ts"), options, host, cache);
  });
const extensions = [".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs"];
const files = ts.sys.readDirectory(root, extensions).sort();
const program = ts.createProgram(files, options, host);
const checker = program.getTypeChecker();

/** @param {Node} node @returns {string} path and line, tab-separated */
function place(node) {
  const file = node.getSourceFile();
  const { line } = file.getLineAndCharacterOfPosition(node.getStart());
  return `${path.relative(root, file.fileName)}\t${line + 1}`;
}

/** Strip parentheses, casts and type arguments. @param {Node} node */
function bare(node) {
  while (
    ts.isParenthesizedExpression(node) ||
    ts.isNonNullExpression(node) ||
    ts.isAssertionExpression(node) ||
    ts.isSatisfiesExpression(node) ||
    ts.isExpressionWithTypeArguments(node)
  ) {
    node = node.expression;
  }
  return node;
}

/** @param {Node} expression @returns {Node | undefined} */
function nameToken(expression) {
  const node = bare(expression);
  if (ts.isPropertyAccessExpression(node)) return node.name;
  return ts.isIdentifier(node) || node.kind === ts.SyntaxKind.SuperKeyword ? node : undefined;
}

/** @param {Node} node @returns {Node | undefined} the callee's name token */
function calleeOf(node) {
  if (ts.isCallExpression(node) || ts.isNewExpression(node) || ts.isDecorator(node)) {
    return nameToken(node.expression);
  }
  if (ts.isTaggedTemplateExpression(node)) return nameToken(node.tag);
  if (ts.isJsxOpeningLikeElement(node)) {
    const intrinsic = ts.isIdentifier(node.tagName) && /^[a-z]/.test(node.tagName.text);
    return intrinsic ? undefined : nameToken(node.tagName);
  }
}

/** @param {Node} node */
const isOwn = (node) => node.getSourceFile().fileName.startsWith(root + "/");
/** @param {Node} node */
const isLocal = (node) => Boolean(ts.findAncestor(node.parent, ts.isFunctionLike));
/** @param {Node} node */
const isLiteralCallable = (node) =>
  ts.isFunctionExpression(node) || ts.isArrowFunction(node) || ts.isClassExpression(node);
/** @param {Node} node */
const isExportTarget = (node) => /^(module\.exports|exports)(\.[\w$]+)?$/.test(node.getText());
/** @param {string[]} targets */
const inRepo = (targets) => targets.filter((t) => t !== OUTSIDE && t !== UNKNOWN);

/** Lines of a function or class: its name, and a class's own constructors. @param {Node} node */
function ownLines(node) {
  const constructors = ts.isClassLike(node) ? node.members.filter(ts.isConstructorDeclaration) : [];
  const keyword = (member) =>
    member.getChildren().find((child) => child.kind === ts.SyntaxKind.ConstructorKeyword);
  return [node.name ?? node, ...constructors.map((member) => keyword(member) ?? member)].map(place);
}

/** Tell whether a dotted name starts at an import of a package. @param {Node} token */
function foreign(token) {
  let node = ts.isPropertyAccessExpression(token.parent) ? token.parent : token;
  while (ts.isPropertyAccessExpression(node)) node = node.expression;
  const first = ts.isIdentifier(node) && checker.getSymbolAtLocation(node)?.declarations?.[0];
  if (!first) return false;
  const from = ts.findAncestor(first, ts.isImportDeclaration)?.moduleSpecifier;
  if (from) {
    const source = checker.getSymbolAtLocation(from)?.declarations?.[0];
    return !from.text.startsWith(".") && !(source && isOwn(source));
  }
  const variable = ts.isBindingElement(first) ? first.parent.parent : first;
  return /^require\(["'][^.][^)]*\)$/.test(variable.initializer?.getText() ?? "");
}

/** @param {Node} token @returns {string[]} */
function ofToken(token) {
  const found = ofSymbol(checker.getSymbolAtLocation(token));
  return found.length ? found : [foreign(token) ? OUTSIDE : UNKNOWN];
}

/** @param {import("typescript").Symbol | undefined} symbol @returns {string[]} */
function ofSymbol(symbol) {
  if (symbol && symbol.flags & ts.SymbolFlags.Alias) symbol = checker.getAliasedSymbol(symbol);
  return (symbol?.declarations ?? []).flatMap(ofDeclaration);
}

/**
 * A name bound to a value. A re-export counts only for what it passes on;
 * another alias counts for itself as well.
 * @param {Node} name @param {Node | undefined} initializer @param {boolean} reexport
 */
function ofBinding(name, initializer, reexport) {
  const value = initializer && bare(initializer);
  if (value && isLiteralCallable(value)) return [place(name), ...ownLines(value)];
  if (isLocal(name)) return [UNKNOWN];
  if (value?.kind === ts.SyntaxKind.NullKeyword && !name.parent.type) return [];
  const token = value && nameToken(value);
  if (token && reexport) return ofToken(token);
  return [place(name), ...(token ? inRepo(ofToken(token)) : [])];
}

/** @type {Map<Node, string[]>} */
const classified = new Map();

/** @param {Node} node @returns {string[]} */
function ofDeclaration(node) {
  if (!classified.has(node)) {
    classified.set(node, []);
    classified.set(node, classify(node));
  }
  return classified.get(node);
}

/** @param {Node} node @returns {string[]} */
function classify(node) {
  const K = ts.SyntaxKind;
  if (!isOwn(node)) return [OUTSIDE];
  switch (node.kind) {
    case K.InterfaceDeclaration:
    case K.TypeAliasDeclaration:
    case K.ModuleDeclaration:
    case K.Identifier: // a JavaScript name that only receives properties
    case K.JSDocTypedefTag:
      return [];
    case K.FunctionExpression:
    case K.ClassExpression:
    case K.FunctionDeclaration:
    case K.ClassDeclaration:
    case K.MethodDeclaration:
    case K.GetAccessor:
    case K.SetAccessor:
      return ownLines(node);
    case K.Constructor:
      return ownLines(node.parent);
    case K.MethodSignature:
    case K.PropertySignature: {
      // Members of an inline type, such as a parameter's, define nothing.
      let owner = node.parent;
      while ((ts.isTypeNode(owner) && !ts.isFunctionLike(owner)) || ts.isPropertySignature(owner)) {
        owner = owner.parent;
      }
      const named = ts.isInterfaceDeclaration(owner) || ts.isTypeAliasDeclaration(owner);
      return [named ? place(node.name) : UNKNOWN];
    }
    case K.VariableDeclaration:
      return isLocal(node) ? [UNKNOWN] : ofBinding(node.name, node.initializer, false);
    case K.PropertyDeclaration:
      return ofBinding(node.name, node.initializer, false);
    case K.PropertyAssignment: {
      const owner = node.parent.parent;
      const exported = ts.isBinaryExpression(owner) && isExportTarget(owner.left);
      return ofBinding(node.name, node.initializer, exported);
    }
    case K.ShorthandPropertyAssignment:
      return ofSymbol(checker.getShorthandAssignmentValueSymbol(node));
    case K.ExportAssignment:
      return ofBinding(node, node.expression, true);
    case K.BindingElement: {
      if (isLocal(node)) return [UNKNOWN];
      const key = (node.propertyName ?? node.name).getText();
      const source = ofSymbol(checker.getTypeAtLocation(node.parent).getProperty(key));
      const from = ts.findAncestor(node, ts.isVariableDeclaration)?.initializer?.getText() ?? "";
      if (from.startsWith("require(")) return source;
      return [place(node.name), ...inRepo(source)];
    }
    case K.PropertyAccessExpression:
    case K.BinaryExpression: {
      const assignment = ts.isBinaryExpression(node) ? node : node.parent;
      if (ts.isPropertyAccessExpression(assignment)) return [];
      if (!ts.isBinaryExpression(assignment)) return [UNKNOWN];
      const name = nameToken(assignment.left);
      return name ? ofBinding(name, assignment.right, isExportTarget(assignment.left)) : [UNKNOWN];
    }
    default:
      return [UNKNOWN];
  }
}

const rows = new Set(["path\tline\tname\tdef_path\tdef_line"]);
/** @param {Node} node */
function visit(node) {
  const token = calleeOf(node);
  if (token) {
    const name = token.getText();
    const loads = name === "require" && !ts.isPropertyAccessExpression(token.parent);
    const targets = loads ? [OUTSIDE] : ofToken(token);
    for (const target of targets) rows.add(`${place(token)}\t${name}\t${target}`);
  }
  ts.forEachChild(node, visit);
}
for (const file of files) visit(program.getSourceFile(file));

const [header, ...body] = [...rows].map((row) => row.split("\t"));
body.sort((a, b) => (a[0] === b[0] ? a[1] - b[1] : a[0] < b[0] ? -1 : 1));
const text = [header, ...body].map((row) => row.join("\t") + "\n").join("");
fs.writeFileSync(output, zlib.gzipSync(text, { level: 9 }));
