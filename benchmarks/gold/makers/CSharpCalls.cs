// Print the call table of all C# projects under a folder as Roslyn resolves it.
//
// Usage: CSharpCalls REPO REFERENCE_ASSEMBLIES [PREPROCESSOR SYMBOL...]
// Build it against Microsoft.CodeAnalysis.dll and Microsoft.CodeAnalysis.CSharp.dll of the .NET SDK.
// A project is the files below its .csproj. No package is restored, so calls on their types are `?`.

using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Xml.Linq;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;

var root = Path.GetFullPath(args[0]);
var platform = Directory.GetFiles(args[1], "*.dll").Select(dll => MetadataReference.CreateFromFile(dll)).ToList();
var syntax = new CSharpParseOptions(LanguageVersion.Preview, preprocessorSymbols: args[2..]);
var projects = Directory.GetFiles(root, "*.csproj", SearchOption.AllDirectories);
var compiled = new Dictionary<string, CSharpCompilation>();
string[] implicitUsings = ["System", "System.Collections.Generic", "System.IO", "System.Linq", "System.Threading", "System.Threading.Tasks"];

foreach (var compilation in projects.Select(Compile))
    foreach (var tree in compilation.SyntaxTrees)
    {
        var model = compilation.GetSemanticModel(tree);
        foreach (var node in tree.GetRoot().DescendantNodes())
            if (CalleeOf(node) is { Text: not "nameof" } name)
                foreach (var target in Targets(model.GetSymbolInfo(node).Symbol))
                    Console.WriteLine($"{Place(name.GetLocation())}\t{name.ValueText}\t{target}");
    }

IEnumerable<string> Included(string project, string item) =>
    XDocument.Load(project).Descendants().Where(element => element.Name.LocalName == item)
        .Select(element => (string)element.Attribute("Include")).OfType<string>();

IEnumerable<string> Required(string project) =>
    Included(project, "ProjectReference")
        .Select(path => Path.GetFullPath(path.Replace('\\', '/'), Path.GetDirectoryName(project)))
        .Where(File.Exists).SelectMany(other => Required(other).Append(other)).Distinct();

CSharpCompilation Compile(string project)
{
    if (compiled.TryGetValue(project, out var known)) return known;
    var usings = implicitUsings.Concat(Included(project, "Using")).Select(name => $"global using {name};");
    var trees = Directory.GetFiles(Path.GetDirectoryName(project), "*.cs", SearchOption.AllDirectories)
        .Select(path => CSharpSyntaxTree.ParseText(File.ReadAllText(path), syntax, path))
        .Append(CSharpSyntaxTree.ParseText(string.Concat(usings), syntax));
    var required = Required(project).Select(other => (MetadataReference)Compile(other).ToMetadataReference());
    var options = new CSharpCompilationOptions(OutputKind.DynamicallyLinkedLibrary, allowUnsafe: true);
    return compiled[project] = CSharpCompilation.Create(
        Path.GetFileNameWithoutExtension(project), trees, required.Concat(platform).ToList(), options);
}

SyntaxToken? CalleeOf(SyntaxNode node) => node switch
{
    InvocationExpressionSyntax call => LastName(call.Expression),
    ObjectCreationExpressionSyntax creation => LastName(creation.Type),
    _ => null,
};

SyntaxToken? LastName(SyntaxNode node) => node switch
{
    SimpleNameSyntax name => name.Identifier,
    QualifiedNameSyntax name => name.Right.Identifier,
    MemberAccessExpressionSyntax access => access.Name.Identifier,
    MemberBindingExpressionSyntax access => access.Name.Identifier,
    _ => null,
};

IEnumerable<string> Targets(ISymbol symbol)
{
    if (symbol is not IMethodSymbol { MethodKind: not MethodKind.DelegateInvoke } method) return ["?\t0"];
    method = (method.ReducedFrom ?? method).OriginalDefinition;
    var places = method.Locations.Concat(method.PartialImplementationPart?.Locations ?? []);
    if (method.MethodKind == MethodKind.Constructor) places = places.Concat(method.ContainingType.Locations);
    return places.Select(place => place.IsInSource ? Place(place) : "-\t0").DefaultIfEmpty("-\t0");
}

string Place(Location place) =>
    $"{Path.GetRelativePath(root, place.SourceTree.FilePath)}\t{place.GetLineSpan().StartLinePosition.Line + 1}";
