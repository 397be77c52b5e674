package io.bucketpool.rar.xa;

import com.arjuna.ats.arjuna.AtomicAction;
import com.arjuna.ats.arjuna.common.ObjectStoreEnvironmentBean;
import com.arjuna.ats.arjuna.common.Uid;
import com.arjuna.ats.arjuna.common.arjPropertyManager;
import com.arjuna.ats.arjuna.common.recoveryPropertyManager;
import com.arjuna.ats.arjuna.objectstore.StoreManager;
import com.arjuna.ats.arjuna.recovery.RecoveryManager;
import com.arjuna.ats.arjuna.state.InputObjectState;
import com.arjuna.ats.internal.arjuna.common.UidHelper;
import com.arjuna.ats.internal.arjuna.recovery.AtomicActionRecoveryModule;
import com.arjuna.ats.internal.jta.recovery.arjunacore.XARecoveryModule;
import com.arjuna.ats.internal.jta.transaction.arjunacore.TransactionSynchronizationRegistryImple;
import com.arjuna.ats.jta.common.jtaPropertyManager;
import com.arjuna.ats.jta.recovery.XAResourceRecoveryHelper;
import com.arjuna.ats.jta.xa.XidImple;
import com.arjuna.common.internal.util.propertyservice.BeanPopulator;
import jakarta.resource.spi.BootstrapContext;
import jakarta.transaction.TransactionManager;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;

/** WildFly's transaction manager without WildFly. Recovery runs only when a test asks. */
final class Narayana {
    static final TransactionManager MANAGER = configure();

    private Narayana() {}

    static BootstrapContext context() {
        return (BootstrapContext) Proxy.newProxyInstance(
                BootstrapContext.class.getClassLoader(),
                new Class<?>[] {BootstrapContext.class},
                (proxy, method, arguments) -> new TransactionSynchronizationRegistryImple());
    }

    /** Made here, since Narayana keeps the settings that it has when it makes its first. */
    static Xid newXid() {
        return new XidImple(new Uid(), true, null);
    }

    /** One recovery scan over these resources. */
    static void recover(XAResource... resources) {
        RecoveryManager recovery = RecoveryManager.manager(RecoveryManager.DIRECT_MANAGEMENT);
        XAResourceRecoveryHelper source = new XAResourceRecoveryHelper() {
            @Override
            public boolean initialise(String unused) {
                return true;
            }

            @Override
            public XAResource[] getXAResources() {
                return resources;
            }
        };
        XARecoveryModule module = XARecoveryModule.getRegisteredXARecoveryModule();
        module.addXAResourceRecoveryHelper(source);
        recovery.scan();
        module.removeXAResourceRecoveryHelper(source);
    }

    static boolean logIsClear() throws Exception {
        return logged().isEmpty();
    }

    /** The tests of a JVM share the log, where Narayana keeps a transaction of unknown outcome for an operator. */
    static void clearLog() throws Exception {
        for (Uid transaction : logged()) {
            StoreManager.getRecoveryStore().remove_committed(transaction, new AtomicAction().type());
        }
    }

    private static List<Uid> logged() throws Exception {
        InputObjectState packed = new InputObjectState();
        StoreManager.getRecoveryStore().allObjUids(new AtomicAction().type(), packed);
        List<Uid> ids = new ArrayList<>();
        for (Uid id = UidHelper.unpackFrom(packed); !id.equals(Uid.nullUid()); id = UidHelper.unpackFrom(packed)) {
            ids.add(id);
        }
        return ids;
    }

    private static TransactionManager configure() {
        try {
            String log =
                    Files.createTempDirectory(Path.of("target"), "narayana").toString();
            BeanPopulator.getDefaultInstance(ObjectStoreEnvironmentBean.class).setObjectStoreDir(log);
            for (String store : List.of("communicationStore", "stateStore")) {
                BeanPopulator.getNamedInstance(ObjectStoreEnvironmentBean.class, store)
                        .setObjectStoreDir(log);
            }
            arjPropertyManager.getCoreEnvironmentBean().setNodeIdentifier("test");
            arjPropertyManager
                    .getCoreEnvironmentBean()
                    .setProcessImplementationClassName("com.arjuna.ats.internal.arjuna.utils.UuidProcessId");
            arjPropertyManager.getCoordinatorEnvironmentBean().setTransactionStatusManagerEnable(false);
            recoveryPropertyManager.getRecoveryEnvironmentBean().setRecoveryListener(false);
            recoveryPropertyManager.getRecoveryEnvironmentBean().setRecoveryBackoffPeriod(1);
            recoveryPropertyManager
                    .getRecoveryEnvironmentBean()
                    .setRecoveryModuleClassNames(
                            List.of(AtomicActionRecoveryModule.class.getName(), XARecoveryModule.class.getName()));
            jtaPropertyManager.getJTAEnvironmentBean().setXaRecoveryNodes(List.of("test"));
            return com.arjuna.ats.jta.TransactionManager.transactionManager();
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }
}
