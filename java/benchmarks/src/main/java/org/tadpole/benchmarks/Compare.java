package org.tadpole.benchmarks;

import java.util.Arrays;
import java.util.Collections;
import java.util.Locale;
import java.util.stream.Collectors;
import org.tadpole.Tadpole;

/** Runs a comparison from the repository's root, and prints it as Markdown. */
public final class Compare {
    private Compare() {}

    public static void main(String[] arguments) throws Exception {
        System.out.printf(
                "Tadpole %s (%s), %d cores, Java %s%n",
                Tadpole.version(),
                Tadpole.instructionSet(),
                Runtime.getRuntime().availableProcessors(),
                Runtime.version());
        String suite = arguments.length == 0 ? "" : arguments[0];
        if (suite.equals("jmh")) {
            JmhReport.print(arguments.length > 1 ? arguments[1] : ".*");
        } else if (suite.equals("dl4j")) {
            TrainingReport.print(arguments.length > 1 ? arguments[1] : "/usr/share/datasets/fashion-mnist");
        } else {
            throw new IllegalArgumentException("the comparison is \"" + suite + "\", expected jmh or dl4j");
        }
    }

    static void printHeader(String... columns) {
        System.out.println();
        printRow((Object[]) columns);
        System.out.println("| --- |" + String.join("", Collections.nCopies(columns.length - 1, " ---: |")));
    }

    static void printRow(Object... cells) {
        System.out.println(Arrays.stream(cells).map(Compare::format).collect(Collectors.joining(" | ", "| ", " |")));
    }

    static String format(Object cell) {
        if (!(cell instanceof Double)) {
            return cell.toString();
        }
        double size = Math.abs((Double) cell);
        return String.format(Locale.ROOT, size >= 100 ? "%.0f" : size >= 10 ? "%.1f" : "%.2f", cell);
    }
}
