package io.bucketpool.console;

/** A JVM with two pools, for the tests that need a process of their own. It ends when its input does. */
final class Host {
    static final String ODD = "a,b=\"ж\" *";

    public static void main(String[] arguments) throws Exception {
        try (var orders = new RunningPool("orders");
                var odd = new RunningPool(ODD)) {
            orders.borrow(3);
            System.out.println("ready");
            System.in.readAllBytes();
        }
    }
}
