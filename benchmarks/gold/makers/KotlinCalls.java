// A plugin for kotlinc 2.3 that writes the call table of the files that it compiles.
//
// Build it against kotlin-compiler.jar, into a jar that also has the file
// META-INF/services/org.jetbrains.kotlin.compiler.plugin.CompilerPluginRegistrar with the line
// "KotlinCalls". Then, in the project: CALLS=OUT.tsv kotlinc -Xplugin=JAR SOURCES...
// It ends the compiler before any bytecode is made.

import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import kotlin.Unit;
import org.jetbrains.kotlin.backend.common.extensions.IrGenerationExtension;
import org.jetbrains.kotlin.backend.common.extensions.IrPluginContext;
import org.jetbrains.kotlin.compiler.plugin.CompilerPluginRegistrar;
import org.jetbrains.kotlin.config.CompilerConfiguration;
import org.jetbrains.kotlin.ir.IrElement;
import org.jetbrains.kotlin.ir.declarations.*;
import org.jetbrains.kotlin.ir.expressions.*;
import org.jetbrains.kotlin.ir.util.IrUtilsKt;
import org.jetbrains.kotlin.ir.visitors.IrVisitor;

public class KotlinCalls extends CompilerPluginRegistrar implements IrGenerationExtension {
  private final Map<IrFile, String> sources = new HashMap<>();
  private PrintStream out;

  @Override public String getPluginId() { return "calls"; }

  @Override public boolean getSupportsK2() { return true; }

  @Override public void registerExtensions(ExtensionStorage storage, CompilerConfiguration unused) {
    storage.registerExtension(IrGenerationExtension.Companion, this);
  }

  @Override public void generate(IrModuleFragment module, IrPluginContext unused) {
    try (PrintStream table = out = new PrintStream(System.getenv("CALLS"))) {
      for (IrFile file : module.getFiles()) sources.put(file, Files.readString(pathOf(file)).replace("\r\n", "\n"));
      for (IrFile file : module.getFiles()) {
        file.accept(new IrVisitor<Unit, Void>() {
          @Override public Unit visitElement(IrElement element, Void nothing) {
            if (element instanceof IrCall || element instanceof IrConstructorCall) write(file, (IrFunctionAccessExpression) element);
            element.acceptChildren(this, null);
            return Unit.INSTANCE;
          }
        }, null);
      }
    } catch (java.io.IOException error) {
      throw new IllegalStateException(error);
    }
    Runtime.getRuntime().halt(0);
  }

  /** A call that the source only implies, such as an operator's, does not start with its name. */
  private void write(IrFile file, IrFunctionAccessExpression call) {
    IrFunction callee = call.getSymbol().getOwner();
    IrClass built = callee instanceof IrConstructor ? IrUtilsKt.getParentAsClass(callee) : null;
    String name = (built != null ? built.getName() : callee.getName()).asString();
    int start = call.getStartOffset();
    if (start < 0 || !find(file, start, Pattern.quote(name) + "\\s*[(<{]").lookingAt()) return;
    String site = place(file, start) + "\t" + name + "\t";
    if (built != null) out.println(site + definition(built, "(?:class|interface)\\s+", name));
    writeTargets(site, callee, name);
  }

  /** An inherited method stands for the one that is written in a base. */
  private void writeTargets(String site, IrFunction callee, String name) {
    if (callee instanceof IrSimpleFunction method && (method.isFakeOverride() || method.getOrigin().getName().equals("DELEGATED_MEMBER"))) {
      method.getOverriddenSymbols().forEach(base -> writeTargets(site, base.getOwner(), name));
    } else if (callee instanceof IrConstructor constructor) {
      if (!constructor.isPrimary()) out.println(site + definition(callee, "", "constructor"));
    } else {
      out.println(site + definition(callee, "\\bfun\\b[^={]*?", name));
    }
  }

  private String definition(IrDeclaration declared, String before, String name) {
    IrFile file = IrUtilsKt.getFileOrNull(declared);
    if (declared.getOrigin().getName().contains("JAVA")) return "?\t0";
    if (!sources.containsKey(file) || declared.getStartOffset() < 0) return "-\t0";
    Matcher found = find(file, declared.getStartOffset(), before + "\\b(" + Pattern.quote(name) + ")\\b");
    boolean isWritten = found.find() && found.start() < declared.getEndOffset();
    return isWritten && !declared.getOrigin().getName().contains("GENERATED") ? place(file, found.start(1)) : "-\t0";
  }

  private Matcher find(IrFile file, int start, String pattern) {
    String source = sources.get(file);
    return Pattern.compile(pattern).matcher(source).region(start, source.length());
  }

  private static Path pathOf(IrFile file) {
    return Path.of("").toAbsolutePath().relativize(Path.of(file.getFileEntry().getName()).toAbsolutePath());
  }

  private static String place(IrFile file, int offset) {
    return pathOf(file) + "\t" + (file.getFileEntry().getLineNumber(offset) + 1);
  }
}
