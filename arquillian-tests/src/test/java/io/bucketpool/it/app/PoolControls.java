package io.bucketpool.it.app;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import javax.management.Attribute;
import javax.management.JMException;
import javax.management.MBeanServerConnection;
import javax.management.ObjectName;

/** A pool as an operator sees it: through its MBeans, with none of its classes. */
public record PoolControls(MBeanServerConnection mbeans, String name) {

    /** For a test that runs inside the server. */
    public static PoolControls of(String name) {
        return new PoolControls(ManagementFactory.getPlatformMBeanServer(), name);
    }

    public boolean exists() throws JMException, IOException {
        return mbeans.isRegistered(pool());
    }

    public Object get(String attribute) throws JMException, IOException {
        return mbeans.getAttribute(pool(), attribute);
    }

    public int count(String attribute) throws JMException, IOException {
        return ((Number) get(attribute)).intValue();
    }

    public void set(String attribute, Object value) throws JMException, IOException {
        mbeans.setAttribute(pool(), new Attribute(attribute, value));
    }

    public Object call(String operation, String... arguments) throws JMException, IOException {
        String[] signature = new String[arguments.length];
        Arrays.fill(signature, String.class.getName());
        return mbeans.invoke(pool(), operation, arguments, signature);
    }

    /** One attribute of each bucket's MBean. */
    public List<Object> ofEachBucket(String attribute) throws JMException, IOException {
        List<Object> values = new ArrayList<>();
        for (ObjectName bucket : mbeans.queryNames(new ObjectName("io.bucketpool:type=Bucket,*,pool=" + name), null)) {
            values.add(mbeans.getAttribute(bucket, attribute));
        }
        return values;
    }

    private ObjectName pool() throws JMException {
        return new ObjectName("io.bucketpool:type=Pool,name=" + name);
    }
}
