package io.bucketpool.manual;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

import io.bucketpool.PoolSettings;
import io.bucketpool.console.cli.Parser;
import io.bucketpool.manual.Page.Example;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.boot.env.PropertiesPropertySourceLoader;
import org.springframework.boot.env.PropertySourceLoader;
import org.springframework.boot.env.YamlPropertySourceLoader;
import org.springframework.core.env.PropertySource;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.core.io.ByteArrayResource;

/** Holds the product to what the manual shows. The examples come from the Markdown itself, so they cannot drift. */
@Timeout(120)
class ManualIT {
    private static final String OTHER_TOOLS =
            "(asadmin|jboss-cli\\.sh|ssh|curl|jcmd|jfr|java -javaagent:\\S+|java -jar payara-micro\\.jar) .*";
    private static final String CONSOLE = "(console|java -jar bucketpool-console\\.jar) (.*)";

    private static Project project;
    private static Release release;

    @BeforeAll
    static void unpack(@TempDir Path folder) throws Exception {
        project = Project.read();
        release = Release.unpackIn(folder);
    }

    /** The reference shows the forms of commands, and not examples. */
    static Stream<Page> guides() throws IOException {
        return Page.allIn(Project.ROOT).stream()
                .filter(page -> !page.path().getParent().endsWith("reference"));
    }

    static Stream<Example> examples() throws IOException {
        return guides().flatMap(Page::examples);
    }

    @ParameterizedTest
    @MethodSource("examples")
    void everyExampleWorks(Example example, @TempDir Path folder) throws Exception {
        String code = example.code();
        switch (example.language()) {
            case "java" -> {
                if (code.startsWith("@Bean")) {
                    runSpringBean(example.page(), folder);
                } else {
                    Applications.runJava(code, folder);
                }
            }
            case "properties" -> {
                if (code.startsWith("app.")) {
                    runSpringBean(example.page(), folder);
                } else {
                    release.checkPoolFile(code);
                }
            }
            case "yaml" -> Applications.runSpring(code, load(new YamlPropertySourceLoader(), code));
            case "xml" -> checkXml(code);
            case "sh" -> {
                for (String line : code.lines().toList()) {
                    checkCommand(line);
                }
            }
            default ->
                assertThat(example.language())
                        .as("only plain output and other tools' input go unchecked")
                        .isIn("text", "jboss-cli");
        }
    }

    @ParameterizedTest
    @MethodSource("guides")
    void everyCommandInASentenceWorks(Page page) throws Exception {
        for (String code : page.inlineCode().toList()) {
            if (code.matches("(console |mvn |demo/run|\\./).*")) {
                checkCommand(code);
            }
        }
    }

    @Test
    void everyLinkLeadsSomewhereInTheProjectAndInTheZip() throws IOException {
        for (Path top : List.of(Project.ROOT, release.folder())) {
            assertThat(Page.allIn(top))
                    .isNotEmpty()
                    .allSatisfy(page -> page.relativeLinks().forEach(link -> follow(page, link)));
        }
    }

    @Test
    void theZipsReadmeAsksForNothingThatTheZipLacks() {
        assertThat(release.folder().resolve("README.md")).content().doesNotContain("mvn", "demo/run");
    }

    @Test
    void everyClassThatContributingNamesExists() {
        assertThat(Page.of(Project.ROOT.resolve("CONTRIBUTING.md")).inlineCode())
                .filteredOn(code -> code.matches("[A-Z][a-z]\\w*(\\.[a-z]\\w*)?"))
                .isNotEmpty()
                .allSatisfy(code -> assertThat(project.textOf(code.split("\\.")[0] + ".java"))
                        .as(code)
                        .contains(code.split("\\.")));
    }

    private static void follow(Page page, String link) {
        String[] parts = link.split("#");
        Path target = parts[0].isEmpty() ? page.path() : page.path().resolveSibling(parts[0]);
        assertThat(target).as("%s in %s", link, page.path()).exists();
        if (parts.length > 1) {
            assertThat(Page.of(target).anchors())
                    .as("%s in %s", link, page.path())
                    .contains(parts[1]);
        }
    }

    private static void checkCommand(String line) throws Exception {
        String command = line.replaceFirst(" +#.*", "")
                .replaceFirst("^(export )?(JBOSS|PAYARA)_HOME=\\S+ ?", "")
                .replaceFirst("^alias console='(.*)'$", "$1 status");
        if (command.matches(CONSOLE)) {
            checkConsole(List.of(command.replaceFirst(CONSOLE, "$2")
                    .replaceFirst(" > .*", "")
                    .split(" +")));
        } else if (command.matches("(\\./[\\w-]+\\.sh|java -jar bucketpool-install\\.jar) .*")) {
            release.run(command);
        } else if (command.startsWith("export SPRING_")) {
            String[] variable = command.replaceAll("export |'", "").split("=", 2);
            Applications.runSpring(
                    command,
                    new SystemEnvironmentPropertySource("manual-systemEnvironment", Map.of(variable[0], variable[1])));
        } else if (command.startsWith("demo/run")) {
            Release.flags(command)
                    .forEach(flag -> assertThat(project.textOf("Demo.java")).contains('"' + flag + '"'));
        } else if (command.startsWith("mvn ")) {
            Pattern.compile(" -P([\\w-]+)")
                    .matcher(command)
                    .results()
                    .forEach(profile -> assertThat(
                                    project.textOf("pom.xml").contains("<id>" + profile.group(1) + "</id>"))
                            .as("the profile of: %s", command)
                            .isTrue());
        } else if (!command.isEmpty() && !command.matches(OTHER_TOOLS)) {
            fail("No check knows this command: " + line);
        }
    }

    private static void checkConsole(List<String> arguments) {
        Parser.parse(arguments);
        if (arguments.contains("set")) {
            PoolSettings.defaults()
                    .with(arguments.stream()
                            .filter(word -> word.matches("\\w+=.*"))
                            .map(pair -> pair.split("=", 2))
                            .collect(toMap(pair -> pair[0], pair -> pair[1])));
        }
    }

    private static void checkXml(String xml) throws Exception {
        if (xml.startsWith("<Resource")) {
            Applications.runResource(xml);
        } else if (xml.startsWith("<dependency>")) {
            assertThat(xml).contains(">io.bucketpool<", ">" + Project.VERSION + "<");
            assertThat(project.textOf("pom.xml"))
                    .contains(xml.replaceAll("(?s).*(<artifactId>.*</artifactId>).*", "$1"));
        } else {
            assertThat(project.textOf("provisioned-pom.xml"))
                    .as("the project that the tests provision")
                    .containsIgnoringWhitespaces(xml);
        }
    }

    /** A page shows the bean and its properties apart. */
    private static void runSpringBean(Page page, Path folder) throws Exception {
        String properties = firstOn(page, "app.");
        Applications.runSpring(
                properties,
                load(new PropertiesPropertySourceLoader(), properties),
                Applications.compile(firstOn(page, "@Bean"), folder));
    }

    private static String firstOn(Page page, String start) {
        return page.examples()
                .map(Example::code)
                .filter(code -> code.startsWith(start))
                .findFirst()
                .orElseThrow();
    }

    private static PropertySource<?> load(PropertySourceLoader loader, String text) throws IOException {
        return loader.load(
                        "manual", new ByteArrayResource(Applications.onH2(text).getBytes(UTF_8)))
                .get(0);
    }
}
