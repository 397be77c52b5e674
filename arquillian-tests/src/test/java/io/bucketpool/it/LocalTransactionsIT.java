package io.bucketpool.it;

public class LocalTransactionsIT extends TransactionContract {
    public LocalTransactionsIT() {
        super("orders");
    }
}
