package io.bucketpool.it.stage;

import static kotlin.sequences.SequencesKt.asIterable;
import static kotlin.sequences.SequencesKt.toList;

import com.sun.management.HotSpotDiagnosticMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import javax.management.MBeanServerConnection;
import shark.CloseableHeapGraph;
import shark.GcRoot;
import shark.HeapField;
import shark.HeapGraph;
import shark.HeapObject;
import shark.HeapObject.HeapClass;
import shark.HeapObject.HeapInstance;
import shark.HeapObject.HeapObjectArray;
import shark.HprofHeapGraph;
import shark.HprofRecordTag;

/** Finds what keeps classes loaded in a server, by walking a dump of its heap from the roots. */
public final class HeapDump {
    private static final Set<String> WEAK =
            Set.of("java.lang.ref.Reference.referent", "java.lang.ref.Reference.discovered");

    /** @param link {@code CLASS.FIELD} or {@code thread NAME.FIELD}, or for a root {@code KIND of CLASS} */
    private record Step(Step from, String link, HeapObject to) {
        @Override
        public String toString() {
            Deque<String> links = new ArrayDeque<>();
            for (Step step = this; step != null; step = step.from) {
                links.push(step.link);
            }
            return String.join("\n  -> ", links);
        }
    }

    private final HeapGraph heap;
    private final Set<String> excused;
    private final Map<Long, Step> reached = new HashMap<>();
    private final Deque<Step> open = new ArrayDeque<>();
    private final List<Step> postponed = new ArrayList<>();

    private HeapDump(HeapGraph heap, Set<String> excused) {
        this.heap = heap;
        this.excused = excused;
    }

    /** Writes the live objects to this file, which stays for whoever has to look into a failure. */
    public static Path take(MBeanServerConnection server, Path file) throws IOException {
        Files.deleteIfExists(file);
        ManagementFactory.getPlatformMXBean(server, HotSpotDiagnosticMXBean.class)
                .dumpHeap(file.toString(), true);
        return file;
    }

    /** Describes each class of one of these names that would stay loaded without the excused links, with the path to it. */
    public static List<String> holds(Path file, Set<String> classNames, Set<String> excused) throws IOException {
        try (CloseableHeapGraph heap =
                HprofHeapGraph.Companion.openHeapGraph(file.toFile(), null, HprofRecordTag.Companion.getRootTags())) {
            return new HeapDump(heap, excused).holds(classNames);
        }
    }

    private List<String> holds(Set<String> classNames) {
        for (GcRoot root : heap.getGcRoots()) {
            HeapObject object = heap.findObjectByIdOrNull(root.getId());
            String type = object instanceof HeapInstance instance ? instance.getInstanceClassName() : "" + object;
            follow(null, root.getClass().getSimpleName() + " of " + type, root.getId());
        }
        walk();
        List<HeapClass> suspects = new ArrayList<>(toList(heap.getClasses()));
        suspects.removeIf(type -> !classNames.contains(type.getName()));
        List<String> holds = new ArrayList<>();
        for (HeapClass type : suspects) {
            if (reached.containsKey(type.getObjectId())) {
                holds.add(type.getName() + " is held by " + reached.get(type.getObjectId()));
            }
        }

        // A dump leaves out a few links, such as those from a class to its ClassValues.
        // So a class that is still loaded must be reached by the excused links, if by no others.
        while (!postponed.isEmpty()) {
            reach(postponed.remove(postponed.size() - 1));
            walk();
        }
        suspects.removeIf(type -> reached.containsKey(type.getObjectId()));
        suspects.forEach(type -> holds.add(type.getName() + " is held by something that the dump does not show"));
        return holds;
    }

    private void walk() {
        for (Step step = open.poll(); step != null; step = open.poll()) {
            if (step.to instanceof HeapInstance instance) {
                follow(step, "its class", instance.getInstanceClassId());
                followFields(step, asIterable(instance.readFields()));
            } else if (step.to instanceof HeapClass type) {
                follow(
                        step,
                        "the loader of " + type.getName(),
                        type.readRecord().getClassLoaderId());
                follow(step, "its superclass", type.readRecord().getSuperclassId());
                follow(step, "its protection domain", type.readRecord().getProtectionDomainId());
                followFields(step, asIterable(type.readStaticFields()));
            } else if (step.to instanceof HeapObjectArray array) {
                follow(step, "its class", array.getArrayClassId());
                for (long element : array.readRecord().getElementIds()) {
                    follow(step, "an element", element);
                }
            }
        }
    }

    private void followFields(Step from, Iterable<HeapField> fields) {
        for (HeapField field : fields) {
            Long id = field.getValue().getAsNonNullObjectId();
            if (id != null && !reached.containsKey(id)) {
                follow(from, ownerOf(field, from.to) + "." + field.getName(), id);
            }
        }
    }

    private static String ownerOf(HeapField field, HeapObject object) {
        String type = field.getDeclaringClass().getName();
        return type.equals(Thread.class.getName()) && object instanceof HeapInstance thread
                ? "thread " + thread.get(type, "name").getValue().readAsJavaString()
                : type;
    }

    private void follow(Step from, String link, long id) {
        HeapObject to = reached.containsKey(id) ? null : heap.findObjectByIdOrNull(id);
        if (to == null || WEAK.contains(link)) {
            return;
        }
        if (excused.contains(link)) {
            postponed.add(new Step(from, link, to));
        } else {
            reach(new Step(from, link, to));
        }
    }

    private void reach(Step step) {
        if (reached.putIfAbsent(step.to.getObjectId(), step) == null) {
            open.add(step);
        }
    }
}
