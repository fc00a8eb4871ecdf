// Compiles a bot's main file and those that it uses into .classes, and names its main class in .main.
// javac's own parser reads the files, so they may have any name and lie in any folder.
//
// Its arguments are the main file and then all others, the nearest first. It must run on Java 11.
import com.sun.source.tree.*;
import com.sun.source.util.*;
import java.nio.file.*;
import java.util.*;
import javax.lang.model.element.Modifier;
import javax.tools.*;

public class BuildJava {
    public static void main(String[] paths) throws Exception {
        JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
        List<JavaFileObject> files = new ArrayList<>();
        for (String path : paths) files.add(source(path));
        List<CompilationUnitTree> all = new ArrayList<>();
        JavacTask parser = (JavacTask) javac.getTask(null, null, error -> {}, null, null, files);
        parser.parse().forEach(all::add);

        List<CompilationUnitTree> needed = new ArrayList<>(all.subList(0, 1));
        Set<String> declared = new HashSet<>(typesOf(all.get(0)));
        List<JavaFileObject> compiled = new ArrayList<>();
        for (int next = 0; next < needed.size(); next++) {
            compiled.add(files.get(all.indexOf(needed.get(next))));
            Set<String> used = typesUsedBy(needed.get(next));
            for (CompilationUnitTree other : all) {
                used.removeAll(declared);
                if (Collections.disjoint(used, typesOf(other))) continue;
                needed.add(other);
                declared.addAll(typesOf(other));
            }
        }
        Files.createDirectories(Path.of(".classes"));
        List<String> options = List.of("-proc:none", "-d", ".classes", "-cp", ".classes");
        if (!javac.getTask(null, null, null, options, null, compiled).call()) System.exit(1);
        String main = mainAmong(all.get(0).getTypeDecls(), packageOf(all.get(0)));
        if (main == null) {
            System.err.println(paths[0] + " has no class with a main method.");
            System.exit(1);
        }
        Files.writeString(Path.of(".main"), main);
    }

    static JavaFileObject source(String path) throws Exception {
        String text = Files.readString(Path.of(path));
        return new SimpleJavaFileObject(Path.of(path).toUri(), JavaFileObject.Kind.SOURCE) {
            @Override public String getName() { return path.substring("./".length()); }
            @Override public CharSequence getCharContent(boolean lenient) { return text; }
            @Override public boolean isNameCompatible(String name, JavaFileObject.Kind kind) { return !name.endsWith("-info"); }
        };
    }

    static String packageOf(CompilationUnitTree unit) {
        return unit.getPackageName() == null ? "" : unit.getPackageName() + ".";
    }

    static List<String> typesOf(CompilationUnitTree unit) {
        List<String> names = new ArrayList<>();
        for (Tree type : unit.getTypeDecls())
            if (type instanceof ClassTree) names.add(packageOf(unit) + ((ClassTree) type).getSimpleName());
        return names;
    }

    // Every full name that one of the file's names could stand for.
    static Set<String> typesUsedBy(CompilationUnitTree unit) {
        Set<String> used = new HashSet<>(), packages = new HashSet<>(Set.of(packageOf(unit)));
        for (ImportTree line : unit.getImports())
            packages.add(line.getQualifiedIdentifier().toString().replace("*", ""));
        unit.accept(new TreeScanner<Void, Void>() {
            @Override public Void visitIdentifier(IdentifierTree name, Void none) {
                for (String prefix : packages) used.add(prefix + name.getName());
                return null;
            }
            @Override public Void visitMemberSelect(MemberSelectTree name, Void none) {
                used.add(name.toString());
                return super.visitMemberSelect(name, none);
            }
        }, null);
        return used;
    }

    // If several classes have a main method, the public one wins, or else the first.
    static String mainAmong(List<? extends Tree> members, String prefix) {
        String found = null;
        for (Tree member : members) {
            if (!(member instanceof ClassTree)) continue;
            ClassTree type = (ClassTree) member;
            String name = prefix + type.getSimpleName();
            boolean hasMain = type.getMembers().stream()
                .anyMatch(each -> each instanceof MethodTree && ((MethodTree) each).getName().contentEquals("main"));
            if (hasMain && type.getModifiers().getFlags().contains(Modifier.PUBLIC)) return name;
            if (found == null) found = hasMain ? name : mainAmong(type.getMembers(), name + "$");
        }
        return found;
    }
}
