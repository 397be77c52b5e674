package io.bucketpool.manual;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

import io.bucketpool.PoolSettings;
import io.bucketpool.Setting;
import io.bucketpool.console.cli.Parser;
import io.bucketpool.manual.Page.Example;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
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
    private static final Pattern NAME_OR_PAIR = Pattern.compile("[a-z]+[A-Z]\\w*(=.*)?");
    private static final List<String> OTHER_NAMES = List.of("enforcedPlatform");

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
                for (String line : code.lines().map(String::strip).toList()) {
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

    /** A name that is no setting may be a method's, a driver's or another pool's, which the code then knows too. */
    @ParameterizedTest
    @MethodSource("guides")
    void everySettingInASentenceExistsAndTakesItsValue(Page page) {
        for (String code :
                page.inlineCode().filter(NAME_OR_PAIR.asMatchPredicate()).toList()) {
            String[] pair = code.split("=", 2);
            Optional<Setting> setting = Setting.named(pair[0]);
            assertThat(setting.isPresent() || OTHER_NAMES.contains(pair[0]) || project.mentions(".java", pair[0]))
                    .as("%s is known", code)
                    .isTrue();
            if (setting.isPresent() && pair.length == 2) {
                setting.get().parse(pair[1]);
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
                .filteredOn(code -> code.matches("[A-Z][a-z]\\w*(\\.\\w+)?"))
                .isNotEmpty()
                .filteredOn(code -> !exists(code.split("\\.")))
                .as("names that the code lacks")
                .isEmpty();
    }

    /** A class, or a class and its member. */
    private static boolean exists(String[] names) {
        return project.mentions("/" + names[0] + ".java", names[names.length - 1]);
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
                .replaceFirst("^console\\(\\) \\{ (.*) \"\\$@\"; }$", "$1 status");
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
            assertThat(Release.flags(command)).allMatch(flag -> project.mentions("/Demo.java", '"' + flag + '"'));
        } else if (command.startsWith("mvn ")) {
            checkMaven(command);
        } else if (!command.isEmpty() && !command.matches(OTHER_TOOLS)) {
            fail("No check knows this command: " + line);
        }
    }

    private static void checkMaven(String command) {
        assertThat(found(" -P(\\S+)", command)).allMatch(id -> project.mentions("pom.xml", "<id>" + id + "</id>"));
        assertThat(found(" -Dgroups=(\\w+)", command))
                .allMatch(tag -> project.mentions(".java", "@Tag(\"" + tag + "\")"));
        assertThat(found(" -Dtest=(\\w+)", command))
                .allMatch(test -> project.mentions(test + ".java", "class " + test));
    }

    private static Stream<String> found(String pattern, String text) {
        return Pattern.compile(pattern).matcher(text).results().map(result -> result.group(1));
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
            assertThat(found("(<artifactId>.*</artifactId>)", xml))
                    .isNotEmpty()
                    .allMatch(artifact -> project.mentions("/pom.xml", artifact));
        } else {
            assertThat(Project.ROOT.resolve("arquillian-tests/src/test/resources/provisioned-pom.xml"))
                    .content()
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
